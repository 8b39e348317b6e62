import pytest

FIELDS = """q page before after section revision title body tags uuid repo jot next old new tag name id ask
    query max_tokens time_zone theme email login password password1 password2 oldpassword
    code""".split()  # noqa: SIM905
PATHS = """/ /ask /tags /tags/rename /trash /bulk /new /preview /j1 /j1.md /j1/edit /j1/history /j1/revert
    /connect /playground /settings /accounts/login/ /accounts/signup/
    /accounts/email/ /accounts/password/reset/
    /accounts/password/change/ /accounts/reauthenticate/ /accounts/confirm-email/a:b:c/
    /accounts/password/reset/key/1-%00/""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    "value", ["a\0@b.org", "9" * 5000, "-1", "²\r\n"], ids=["nul", "huge", "negative", "odd"]
)
def test_no_field_of_any_page_causes_a_server_error(nobody, web, account, inbox, value):
    account.jot("something")
    fields = dict.fromkeys(FIELDS, value) | {"action": "tag", "tool": "get_jot", "action_send": ""}
    for visitor in nobody, web:
        for path in PATHS:
            for send in visitor.get, visitor.post:
                assert send(path, fields).status_code < 500, path
