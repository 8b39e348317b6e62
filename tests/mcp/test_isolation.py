import pytest

from notes import queries


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("find_jots", {"query": "vault code xyzzy"}),
        ("find_jots", {"query": '"vault code"'}),
        ("find_jots", {"query": "xyzz"}),
        ("find_jots", {"query": "tag:private"}),
        ("get_jot", {"id": "j1"}),
        ("get_jot", {"id": "j1#outline"}),
        ("get_jot", {"ask": "vault code"}),
        ("get_jot", {"id": "j1", "ask": "vault code"}),
        ("list_recent_jots", {}),
        ("list_recent_jots", {"since": "c0"}),
        ("jot", {"id": "j1", "body": "defaced"}),
        ("jot", {"id": "j1", "old": "xyzzy", "body": ""}),
        (
            "jot",
            {
                "body": "The stranger's vault code is xyzzy.",
                "title": "Stranger's secret",
                "tags": ["private"],
            },
        ),
    ],
)
def test_a_call_answers_as_if_no_other_account_existed(embed, account, stranger, tool, arguments):
    embed()
    assert stranger.find("xyzzy") == ["j1"]
    reply, _ = account.attempt(tool, **arguments)
    assert reply.startswith(("0 exact, 0 near", "No ", "j1 [private] saved")), reply
    assert queries.get_jot(stranger.caller, 1).revision == 1
