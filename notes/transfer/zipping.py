"""Writes a zip as a stream. zipfile would keep an entry for each file in memory; here they wait on disk."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from tempfile import SpooledTemporaryFile

CHUNK_BYTES = 64 * 1024

_UTF8_NAMES, _DEFLATE, _ZIP64_VERSION, _MADE_ON_UNIX = 0x800, 8, 45, 0x300
_PRIVATE_FILE = 0o100600 << 16
# In a field of the classic format, these say that the value is in a Zip64 record.
_MAX_COUNT, _MAX_OFFSET = 0xFFFF, 0xFFFFFFFF


def stream_zip(files: Iterable[tuple[str, datetime, bytes]]) -> Iterator[bytes]:
    count, offset, chunk = 0, 0, bytearray()
    with SpooledTemporaryFile(CHUNK_BYTES) as directory:
        for path, moment, data in files:
            name, packed = path.encode(), zlib.compress(data, wbits=-zlib.MAX_WBITS)
            sizes = zlib.crc32(data), len(packed), len(data), len(name)
            shared = struct.pack("<3H4LH", 20, _UTF8_NAMES, _DEFLATE, _pack_time(moment), *sizes)
            extra = struct.pack("<2HQ", 1, 8, offset) if offset >= _MAX_OFFSET else b""
            place = struct.pack("<4H2L", len(extra), 0, 0, 0, _PRIVATE_FILE, min(offset, _MAX_OFFSET))
            maker = struct.pack("<H", _MADE_ON_UNIX | _ZIP64_VERSION)
            directory.write(b"PK\1\2" + maker + shared + place + name + extra)
            entry = b"PK\3\4" + shared + bytes(2) + name + packed
            count, offset = count + 1, offset + len(entry)
            chunk += entry
            if len(chunk) >= CHUNK_BYTES:
                yield bytes(chunk)
                chunk.clear()
        yield bytes(chunk)
        size = directory.tell()
        directory.seek(0)
        while block := directory.read(CHUNK_BYTES):
            yield block
    yield _pack_end(count, size, offset)


def _pack_time(moment: datetime) -> int:
    day = (min(max(moment.year, 1980), 2107) - 1980) << 9 | moment.month << 5 | moment.day
    return day << 16 | moment.hour << 11 | moment.minute << 5 | moment.second // 2


def _pack_end(count: int, size: int, offset: int) -> bytes:
    few, near = min(count, _MAX_COUNT), min(offset, _MAX_OFFSET)
    end = b"PK\5\6" + struct.pack("<4H2LH", 0, 0, few, few, size, near, 0)
    if count < _MAX_COUNT and offset < _MAX_OFFSET:
        return end
    record = struct.pack("<Q2H2L4Q", 44, _ZIP64_VERSION, _ZIP64_VERSION, 0, 0, count, count, size, offset)
    return b"PK\6\6" + record + b"PK\6\7" + struct.pack("<LQL", 0, offset + size, 1) + end
