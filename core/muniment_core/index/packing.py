"""A memory as the index holds it: JSON, compressed by Zstandard with a dictionary of what most memories share.

That takes a fifth of the room of the objects. Those that were read lately stay unpacked, in an LRU cache.
"""

import threading
from functools import lru_cache

import msgspec
import zstandard

from muniment_core.records import Memory

UNPACKED = 1 << 14

# It holds nobody's words, so that none outlast an erasure here.
_DICTIONARY = zstandard.ZstdCompressionDict(
    b'"kind":"fact","tier":"semantic","tags":["","metadata":{"archived_at":"20","valid_to":"20","superseded_by":"'
    b'"merged":true,"agent_id":"","kind":"episode","tier":"episodic","content":"Request: \\nOutcome: \\nFiles: '
    b'","speaker":"user","work":{}}","commits":["],"tests":"passed","open":["'
    b'","kind":"turn","tier":"episodic","content":"","cuts":[],"memory_type":"fact","entities":["'
    b'","speaker":"assistant","work":{"form":"remark"}}'
    b'{"id":"","space":"private:","shared_with":["group:"],"owner":"","author":"","user_id":"","project":"github.com/'
    b'","branch":"","kind":"lesson","tier":"episodic","content":"'
    b'","memory_type":"experience","importance":0.5,"certainty":0.9,"utility":0.5,"said_at":"202'
    b'000Z","valid_from":"202000Z","precision":"instant","recorded_at":"202Z","serial":,"session_id":"","turn_id":"'
    b'","speaker":"assistant","files":["],"work":{"episode":""},"sources":["',
    zstandard.DICT_TYPE_RAWCONTENT,
)
_decode = msgspec.json.Decoder(Memory).decode


class _Codec(threading.local):
    """Neither of these may be used by two threads at once."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1, dict_data=_DICTIONARY).compress
        self.decompress = zstandard.ZstdDecompressor(dict_data=_DICTIONARY).decompress


_codec = _Codec()


def pack(memory: Memory) -> bytes:
    # The compressor's own result keeps all the room that it might have needed.
    return bytes(memoryview(_codec.compress(msgspec.json.encode(memory))))


@lru_cache(maxsize=UNPACKED)
def unpack(packed: bytes) -> Memory:
    return _decode(_codec.decompress(packed))
