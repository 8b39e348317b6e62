import pytest

from notes import queries

FIELDS = """q page before after section revision title body tags uuid repo jot next old new tag name id ask
    query max_tokens time_zone theme email login password password1 password2 oldpassword
    code""".split()  # noqa: SIM905
PATHS = """/ /ask /tags /tags/rename /trash /bulk /new /preview /j1 /j1.md /j1/edit /j1/history /j1/revert
    /connect /playground /settings /accounts/login/ /accounts/signup/
    /accounts/email/ /accounts/password/reset/
    /accounts/password/change/ /accounts/reauthenticate/ /accounts/confirm-email/a:b:c/
    /accounts/password/reset/key/1-%00/""".split()  # noqa: SIM905


bad_values = pytest.mark.parametrize(
    "value", ["a\0@b.org", "9" * 5000, "-1", "²\r\n", " "], ids=["nul", "huge", "negative", "odd", "blank"]
)


@bad_values
def test_no_field_of_any_page_causes_a_server_error(nobody, web, account, inbox, value):
    account.jot("something")
    fields = dict.fromkeys(FIELDS, value) | {"action": "tag", "tool": "get_jot", "action_send": ""}
    for visitor in nobody, web:
        for path in PATHS:
            for send in visitor.get, visitor.post:
                assert send(path, fields).status_code < 500, path


@bad_values
@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("/bulk", "action=tag jot=1 tags=a next=/"),
        ("/bulk", "action=untag jot=1 tags=a"),
        ("/bulk", "action=purge jot=1"),
        ("/tags/rename", "old=a new=b"),
        ("/new", "title=a body=b tags=c"),
        ("/j1/edit", "title=a body=b tags=c revision=1 uuid={uuid}"),
        ("/connect/keys/{key}/rename", "name=a"),
        ("/playground", "tool=jot id=j1 body=b old=something title=a tags=c"),
        ("/playground", "tool=find_jots query=a"),
        ("/playground", "tool=get_jot id=j1 max_tokens=99"),
        ("/playground", "tool=get_jot ask=something max_tokens=99"),
        ("/playground", "tool=list_recent_jots limit=1 since=c0"),
    ],
)
def test_one_bad_field_in_a_good_form_causes_no_server_error(web, account, path, form, value):
    """With every field bad at once, the first check hides all that lies behind it."""
    account.jot("something", tags=["a"])
    names = {"uuid": queries.get_jot(account.caller, 1).uuid, "key": account.user.api_keys.get().pk}
    fields = dict(pair.split("=") for pair in form.format(**names).split())
    for name in fields:
        assert web.post(path.format(**names), fields | {name: value}, follow=True).status_code < 500, name
