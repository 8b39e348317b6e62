def test_a_jot_is_saved_found_and_read_on_a_real_server(server):
    agent = server.create_agent()
    assert agent.jot("Set client_max_body_size 20m.", title="Raise the upload limit") == "j1"
    assert agent.find("upload limit") == ["j1"]
    assert agent.call("get_jot", id="j1").endswith("\nSet client_max_body_size 20m.")
