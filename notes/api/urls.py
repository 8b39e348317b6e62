from django.urls import path, re_path

from notes.api import errors, jots, notebook, reference, transfer

urlpatterns = [
    path("jots", jots.Jots.as_view()),
    path("jots/<str:id>", jots.OneJot.as_view()),
    path("jots/<str:id>/outline", jots.Outline.as_view()),
    path("jots/<str:id>/sections/<path:section>", jots.OneSection.as_view()),
    path("jots/<str:id>/restore", jots.Restore.as_view()),
    path("jots/<str:id>/revisions", jots.Revisions.as_view()),
    path("jots/<str:id>/revisions/<int:revision>", jots.OneRevision.as_view()),
    path("jots/<str:id>/revisions/<int:revision>/revert", jots.Revert.as_view()),
    path("search", notebook.Search.as_view()),
    path("recall", notebook.Recall.as_view()),
    path("tags", notebook.Tags.as_view()),
    path("changes", notebook.Changes.as_view()),
    path("account", notebook.Account.as_view()),
    path("import", transfer.Import.as_view()),
    path("export", transfer.Export.as_view()),
    path("schema", reference.show_schema, name="api-schema"),
    path("docs", reference.show_docs, name="api-docs"),
    path("", reference.show_docs),
    re_path("", errors.refuse_unknown_path),
]
