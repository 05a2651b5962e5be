"""Noticing that a file gave less sound than it should have. ffmpeg mostly keeps quiet about it."""

import os
import struct
from typing import BinaryIO

from unbraid.audio.decoding import Decoder

_CODEC_PADDING_SECONDS = 0.25
_LONGEST_OGG_PAGE = 65_307
_UNKNOWN_SIZE = 0x7FFF_0000  # programs that write to a pipe put this or more in a header
_MOST_PADDING_BYTES = 1 << 16


def shortfall(file: BinaryIO, decoder: Decoder, seconds: float) -> str | None:
    """Say, in words to follow the file's name, what is missing from the `seconds` decoded."""
    # FLAC counts its samples exactly, and its parser drops a damaged frame without a word.
    slack = 0.001 if _read(file, 0, 4) == b"fLaC" else _CODEC_PADDING_SECONDS
    stated = decoder.expected_seconds if decoder.length_is_stated else 0
    stops_short = stated - max(seconds, decoder.reached_seconds) > slack
    if decoder.ends_early or stops_short or _is_cut_off(file):
        return f"ends early; it was read as far as it goes ({seconds:.1f} s)"
    if decoder.is_damaged or stated - seconds > slack:
        return "is damaged or has gaps; the parts that could not be decoded were left out"
    if _outgrew_header(file):
        return f"holds more than its header says; only the first {seconds:.1f} s were read"
    if decoder.sound_tracks > 1:
        return f"has {decoder.sound_tracks} sound tracks; only the main one was read"
    return None


def _is_cut_off(file: BinaryIO) -> bool:
    """Tell whether a WAV, AIFF or Ogg file stops short of where its own framing says it ends."""
    size = file.seek(0, os.SEEK_END)
    if end := _stated_end(file):
        return size + 8 < end and not _is_placeholder(end)  # some writers count the first 8 bytes
    if _read(file, 0, 4) == b"OggS":
        tail = _read(file, max(size - _LONGEST_OGG_PAGE, 0), _LONGEST_OGG_PAGE)
        page = tail[tail.rfind(b"OggS\0") :]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    return False


def _is_placeholder(end: int) -> bool:
    return end % (1 << 31) >= _UNKNOWN_SIZE or end % (1 << 31) < 128 < end


def _outgrew_header(file: BinaryIO) -> bool:
    """Tell whether a recorder went on writing a WAV or AIFF after it last updated the header."""
    end = _stated_end(file)
    if end < 128 or file.seek(0, os.SEEK_END) - end < _MOST_PADDING_BYTES:
        return False  # a header that was never filled in is read to the end of the file
    return b"ID3" not in _read(file, end, 4).upper()


def _stated_end(file: BinaryIO) -> int:
    """Return the size that a WAV or AIFF file claims to have, or 0 for any other file."""
    head = _read(file, 0, 28).ljust(28)
    match head[:4]:
        case b"RIFF":
            layout = "<4xI"
        case b"RF64":
            layout = "<20xQ"
        case b"FORM":
            layout = ">4xI"
        case _:
            return 0
    return 0 if head[8:12] == b"AVI " else int(struct.unpack_from(layout, head)[0]) + 8


def _read(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)
