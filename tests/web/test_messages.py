import pytest

from salticid.web.actions import messages

READS = ["40", "2probe", "ping", '42["get articles",{"page":2}]', '{"type":"connection_init"}', '{"subscribe":"news"}']
READS += ['{"type":"subscribe","payload":{"query":"subscription { posts { id } }"}}', '{"method":"list","params":[]}']
READS += ['["1","1","room:lobby","phx_join",{}]', '{"command":"subscribe","identifier":"{}"}']
UNCLEAR = ["front matter", '{"action":"seen","id":3}', b"\x01\x02", '{"room":7}']
WRITES = ['{"action":"delete","id":3}', '{"delete":3}', '42["send message","Hi"]', "VOTE 7", '{"op":"markRead"}']
WRITES += ['{"type":"subscribe","payload":{"query":"mutation { star }"}}', '{"type":"get","data":{"cmd":"logout"}}']


@pytest.mark.parametrize("message", READS + UNCLEAR + WRITES)
def test_an_action_is_never_sent_and_what_is_unclear_only_on_trust(message):
    is_sent = [messages.objection(message, is_trusted) is None for is_trusted in (True, False)]
    assert is_sent == [message not in WRITES, message in READS]
