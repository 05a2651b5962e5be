import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.audio import labels as labels_module
from unbraid.audio.labels import Label, read_labels, write_labels
from unbraid.audio.sound import Span
from unbraid.errors import UnbraidError

LABELS = [Label(Span(0.5, 2.25), "Speaker 1"), Label(Span(61.0, 62.5), "Invité")]
AUDACITY = "0.500000\t2.250000\tSpeaker 1\n61.000000\t62.500000\tInvité\n"
RTTM = (
    "SPEAKER take_1 1 0.500 1.750 <NA> <NA> Speaker 1 <NA> <NA>\n"
    "SPEAKER take_1 1 61.000 1.500 <NA> <NA> Invité <NA> <NA>\n"
)
ELSEWHERE = "SPEAKER take_2 1 3 4 <NA> <NA> Guest <NA> <NA>\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "given.txt"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labels(path, **options)

    return read


@pytest.mark.parametrize("text", [AUDACITY, RTTM], ids=["audacity", "rttm"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\t \n\n \n"),
        ("\n", "\n;; a comment\n"),
        (".", ","),
        ("\t", "  "),
        (" ", "\N{NO-BREAK SPACE}"),
        ("é", "e\N{COMBINING ACUTE ACCENT}"),
        ("61.", "1:01."),
        ("take_1", "my take 1"),
        (" <NA>\n", "\n"),
        ("<NA> <NA>\n", "0.87 <NA>\n"),
        ("<NA> <NA>\n", "0.87 0.5\n"),
        ("<NA> <NA>\n", "<NA> <NA> ;; a note\n"),
    ],
)
def test_files_as_people_save_them(read, text, old, new):
    assert read(text.replace(old, new)) == LABELS
    assert read("\ufeff" + text.replace(old, new).rstrip(), recording="another") == LABELS


def test_cells_that_a_spreadsheet_quoted(read):
    assert read('"0.5"\t"2.25"\t"The ""Host"""\n') == [Label(Span(0.5, 2.25), 'The "Host"')]


def test_lines_that_name_no_stretch_are_passed_over(read):
    assert read(f"1.0\t1.0\tcough\n2\t2\t\n{AUDACITY}\\\t100.0\t-1.0\n") == LABELS
    assert read(f"SPKR-INFO take_1 1 <NA> <NA> <NA> unknown Invité <NA> <NA>\n{RTTM}") == LABELS
    with pytest.raises(UnbraidError, match="no label that covers"):
        read("1.0\t1.0\tcough\n")


@pytest.mark.parametrize("source", ["take_1", "take 1", "TAKE_1", "audio/take_1.wav"])
def test_the_recording_is_chosen_from_an_rttm_of_several(read, source):
    assert read(ELSEWHERE + RTTM.replace("take_1", source), recording="take 1") == LABELS


@pytest.mark.parametrize("recording", [None, "take"])
def test_an_rttm_of_several_is_never_guessed_at(read, recording):
    with pytest.raises(UnbraidError, match=r"2 recordings \(take_1, take_2\)"):
        read(RTTM + ELSEWHERE, recording=recording)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (AUDACITY, "5", "expected a start"),
        (AUDACITY, "5\tHost", "'Host' is not a time"),
        (AUDACITY, "#DIV/0!\t5\tHost", "not a time"),
        (AUDACITY, "nan\t5\tHost", "'nan' is not a time"),
        (AUDACITY, "1,234.5\t2000\tHost", "not a time"),
        (AUDACITY, "-1\t5\tHost", "negative"),
        (AUDACITY, "1\t1e999\tHost", "more than 24 hours"),
        (AUDACITY, "5\t4\tHost", "before it starts"),
        (AUDACITY, "4\t5\t", "no name"),
        (AUDACITY, "4\t5\t1\tHost", "more columns"),
        (RTTM, "SPEAKER take_1 1 4 5", "expected SPEAKER"),
        (RTTM, "4\t5\tHost", "expected SPEAKER"),
        (RTTM, "SPEAKER take_1 1 4 -5 <NA> <NA> Host <NA> <NA>", "negative"),
        (RTTM, "SPEAKER take_1 1 4 5 <NA> <NA> <NA> <NA> <NA>", "no name"),
    ],
)
def test_a_bad_line_is_reported_with_its_number(read, text, line, cause):
    with pytest.raises(UnbraidError, match=rf"given\.txt, line 4: .*{cause}"):
        read(f"{text}\n{line}\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_refused_rather_than_misread(read, encoding):
    with pytest.raises(UnbraidError, match="save the labels as UTF-8"):
        read(AUDACITY.encode(encoding))


def test_too_large_a_file_is_refused(read, monkeypatch):
    monkeypatch.setattr(labels_module, "MOST_LABEL_MEGABYTES", 1)
    with pytest.raises(UnbraidError, match="over 1 MB"):
        read(AUDACITY * 20_000)


def test_what_is_written(tmp_path):
    for name, text in {"a.txt": AUDACITY, "a.RTTM": RTTM.replace("Speaker 1", "Speaker_1")}.items():
        write_labels(tmp_path / name, reversed(LABELS), recording="take 1")
        assert (tmp_path / name).read_bytes() == text.encode()


@pytest.mark.parametrize("suffix", [".txt", ".rttm"])
def test_different_speakers_stay_different(tmp_path, suffix):
    names = ["A B", "A_B", "A\tB", "A\nB", "<NA>", "0.5", "", "Host", "host"]
    labels = [Label(Span(start, start + 1), name) for start, name in enumerate(names)]
    write_labels(tmp_path / f"a{suffix}", labels, recording="")
    again = read_labels(tmp_path / f"a{suffix}")
    assert [label.span for label in again] == [label.span for label in labels]
    assert len({label.name for label in again}) == len(names)


words = st.sampled_from([*RTTM.split(), "\\", "-0", "1:2:3", "1e5", "٣", "\n"]) | st.text(
    max_size=3
)


@st.composite
def mangled_files(draw):
    fields = draw(st.sampled_from([AUDACITY, RTTM])).replace("\t", " ").split(" ")
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(fields)))
        fields[start : start + draw(st.integers(0, 2))] = draw(st.lists(words, max_size=2))
    return " ".join(fields)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(content=mangled_files() | st.binary())
def test_any_file_gives_sound_labels_or_one_line(read, content):
    try:
        labels, message = read(content), ""
    except UnbraidError as error:
        labels, message = [], str(error)
    assert labels or (len(message.splitlines()) == 1 and "given.txt" in message)
    assert all(label.name and 0 <= label.span.start < label.span.stop for label in labels)
