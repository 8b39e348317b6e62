import json

import pytest


class Rest:
    def __init__(self, account):
        self.account = account

    def send(self, method, path, body=None, **headers):
        data = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        return self.account.client.generic(
            method, f"/api/v1/{path}", data, "application/json", headers=headers
        )

    def __call__(self, method, path, body=None, **headers):
        response = self.send(method, path, body, **headers)
        assert response.status_code < 300, response.content
        return response.json()

    def refusal(self, method, path, body=None, **headers):
        response = self.send(method, path, body, **headers)
        assert set(response.json()) == {"error"} and set(response.json()["error"]) == {"code", "message"}
        return response.status_code, *response.json()["error"].values()

    def walk(self, path):
        page = self("GET", path)
        yield from page["results"]
        while page["cursor"]:
            page = self("GET", f"{path}&cursor={page['cursor']}")
            yield from page["results"]


@pytest.fixture
def rest_of():
    return Rest


@pytest.fixture
def rest(account):
    return Rest(account)
