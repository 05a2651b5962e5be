import io
import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synthetic
from synthetic import QUICK, RATE, saved, snr, speech
from unbraid import (
    Box,
    Cancelled,
    Clip,
    Hint,
    Separation,
    Source,
    Span,
    UnbraidError,
    fit_model,
    open_recording,
)
from unbraid.audio.sound import Excerpt
from unbraid.storage import voice_file
from unbraid.storage.locating import MissingAudio
from unbraid.storage.project import Project, Result, Speaker
from unbraid.storage.project_file import open_project, save_project
from unbraid.storage.voice_file import open_speech, open_voice, save_voice

VERSION_1 = Path(__file__).parent / "version-1"
VOICE, PROJECT = VERSION_1 / "Host.voice", VERSION_1 / "interview.unbraid"


def open_whole(path):
    """Open either kind of file, and use all that is in it."""
    if path.suffix == ".voice":
        return [sound.read() for sound in open_voice(path).sounds]
    project = open_project(path, search=[VERSION_1], skip_missing=True).project
    return [project.separation(result).render(0, 100) for result in project.results]


def repacked(original, folder, change, compression=zipfile.ZIP_STORED):
    """Copy an archive, after `change` has been at its manifest and its members."""
    with zipfile.ZipFile(original) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(manifest, members)
    with zipfile.ZipFile(folder / original.name, "w", compression) as archive:
        for name, data in {"manifest.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, data)
    return folder / original.name


def npy(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


@pytest.fixture
def project(tmp_path):
    """Has one of everything. Its audio is in `home/audio`."""
    truths, audio = synthetic.taking_turns(0.7), tmp_path / "home" / "audio"
    mixture = open_recording(saved(audio / "talk.wav", sum(truths.values())))
    low = open_recording(saved(audio / "low.wav", speech("Low")))
    high = Excerpt(Clip(np.outer(speech("High"), [1, -1]), RATE, "Take 1"), Span(0.1, 1.2))
    speakers = (
        Speaker("<b>Zoë\udcff", (low,), id="a", colour=4),
        Speaker("High", (high,), (Span(np.float64(0.7), 1.4),), id="b"),
    )
    chosen = replace(QUICK, layers=(6, 4), adaptation=0.2)
    hints = (Hint("a", True, (Box(1.5, 1.6), Box(1.7, 1.8, 100, 900))),)
    known = {"a": Clip(truths["Low"], RATE)}
    made = Project(mixture, speakers, True, "lnmf", chosen, hints, 0.8, truths=known)
    model = fit_model(mixture, speakers, chosen, other=True)
    return replace(made, results=(Result("r", "First", "lnmf", model, made.inputs),))


@pytest.fixture
def file(tmp_path, project):
    save_project(tmp_path / "home" / "talk.unbraid", project)
    return tmp_path / "home" / "talk.unbraid"


def described(value):
    """Every field, however deep, so that one added later cannot be forgotten in the file."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if hasattr(value, "fingerprint"):
        return value.name, value.rate, value.fingerprint, described(value.read())
    if hasattr(value, "__dataclass_fields__"):
        return {field.name: described(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: described(each) for key, each in value.items()}
    return tuple(map(described, value)) if isinstance(value, tuple) else value


def test_a_project_comes_back_whole_and_renders_the_same(project, file):
    opened = open_project(file)
    assert (opened.warnings, opened.differs) == ((), False)
    assert described(opened.project) == described(project)
    (result,) = opened.project.results
    assert not opened.project.is_stale(result)
    expected = project.separation(project.results[0]).render()
    np.testing.assert_array_equal(opened.project.separation(result).render(), expected)


def test_an_empty_project_comes_back(tmp_path):
    save_project(tmp_path / "new.unbraid", Project())
    assert open_project(tmp_path / "new.unbraid").project == Project()


def test_a_project_moves_with_its_audio_or_without_it(tmp_path, file):
    alone = shutil.copy(file, tmp_path / "alone.unbraid")
    assert open_project(alone).project.mixture.path == file.parent / "audio" / "talk.wav"
    moved = file.parent.rename(tmp_path / "moved")
    assert open_project(moved / file.name).project.mixture.path == moved / "audio" / "talk.wav"


@pytest.mark.parametrize(
    ("absolute", "then", "now"),
    [
        ("/Volumes/Work/Zoe\u0308/a.wav", "Zoe\u0308", "Zo\u00eb"),
        ("C:\\Work\\Zo\u00eb\\a.wav", "Zo\u00eb", "Zoe\u0308"),
    ],
    ids=["from macOS", "from Windows"],
)
def test_a_project_from_another_system_finds_its_audio(tmp_path, absolute, then, now):
    def as_saved_there(manifest, _):
        manifest["sounds"][0] |= {"absolute": absolute, "relative": f"{then}/a.wav"}

    mixture = open_recording(saved(tmp_path / now / "a.wav", speech("Low")))
    save_project(tmp_path / "a.unbraid", Project(mixture))
    opened = open_project(repacked(tmp_path / "a.unbraid", tmp_path, as_saved_there))
    assert opened.project.mixture.path.samefile(mixture.path)
    assert not opened.differs


def test_moved_audio_is_found_by_content_beside_the_project_or_where_told(tmp_path, file):
    (file.parent / "audio" / "low.wav").rename(file.parent / "renamed.wav")
    far = (file.parent / "audio").rename(tmp_path / "far")
    saved(file.parent / "talk.wav", speech("High"))  # the right name, but another recording
    with pytest.raises(MissingAudio, match=r"talk\.wav is missing") as raised:
        open_project(file)
    assert [(m.name, m.is_mixture) for m in raised.value.missing] == [("talk.wav", True)]
    for place in (tmp_path, far / "talk.wav"):
        opened = open_project(file, search=[place])
        assert (opened.project.mixture.path, opened.differs) == (far / "talk.wav", True)
        assert not opened.project.is_stale(opened.project.results[0])


def test_changed_audio_is_reported_and_taken_only_when_asked(file):
    saved(file.parent / "audio" / "talk.wav", speech("High"))
    with pytest.raises(MissingAudio, match=r"talk\.wav has changed"):
        open_project(file)
    opened = open_project(file, accept_changed=True)
    assert opened.project.is_stale(opened.project.results[0])
    assert "talk.wav has changed" in opened.warnings[0]


def test_a_project_opens_without_audio_that_is_gone_for_good(project, file):
    (file.parent / "audio" / "low.wav").unlink()
    opened = open_project(file, skip_missing=True)
    rest = (replace(project.speakers[0], sounds=()), project.speakers[1])
    assert described(opened.project) == described(replace(project, speakers=rest))
    assert "low.wav is missing" in opened.warnings[0]

    (file.parent / "audio" / "talk.wav").unlink()
    bare = open_project(file, skip_missing=True).project
    assert (bare.mixture, bare.results, len(bare.speakers[1].sounds)) == (None, (), 1)


def test_a_cancelled_save_leaves_the_old_file(project, file):
    def cancel(_):
        raise Cancelled

    before = file.read_bytes()
    with pytest.raises(Cancelled):
        save_project(file, replace(project, strength=0.1), cancel)
    assert file.read_bytes() == before
    assert sorted(path.name for path in file.parent.iterdir()) == ["audio", file.name]


STALLED_SAVE = """
import sys
import numpy as np
from unbraid import Clip
from unbraid.storage.project import Project
from unbraid.storage.project_file import save_project

reports = []
def stall(progress):
    reports.append(progress)
    if len(reports) == 4:
        print("saving", flush=True)
        sys.stdin.read()

save_project(sys.argv[1], Project(Clip(np.ones(500_000), 16_000)), stall)
"""


def test_a_kill_in_mid_save_leaves_the_old_file_and_the_next_save_tidies_up(tmp_path):
    path = tmp_path / "talk.unbraid"
    save_project(path, Project(strength=0.25))
    command = [sys.executable, "-c", STALLED_SAVE, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline().strip() == b"saving"
        saver.kill()
    assert len(list(tmp_path.iterdir())) == 2
    assert open_project(path).project == Project(strength=0.25)
    save_project(path, Project())
    assert list(tmp_path.iterdir()) == [path]


def test_version_1_files_open():
    voice = open_voice(VOICE)
    assert (voice.name, voice.sounds[0].rate) == ("Host", 4000)
    np.testing.assert_allclose(voice.sounds[0].read()[:, 0], speech("Low", 0.6, rate=4000), 0, 1e-5)

    project = open_project(PROJECT).project
    host, guest = project.speakers
    assert (host.sounds[0].name, guest.marks, guest.colour) == ("Take 1", (Span(0.6, 1.2),), 3)
    assert project.hints == (Hint("s1", False, (Box(0.1, 0.2, 300),)),)
    assert (project.strength, project.settings.layers) == (0.75, (3, 2))
    assert not project.is_stale(project.results[0])
    tracks = project.separation(project.results[0]).render()
    np.testing.assert_allclose(tracks.sum(axis=0), project.mixture.read(), atol=1e-5)


def test_a_voice_separates_as_well_as_its_recordings(tmp_path, monkeypatch):
    monkeypatch.setattr(voice_file, "MOST_SECONDS", 3.0)
    truths = synthetic.overlapped()
    given = {
        "Low": [Clip(np.outer(speech("Low", 4, rate=44_100), [0, 1, -1]), 44_100)],
        "High": [Clip(speech("High", 2) * 100, RATE), Clip(speech("High", 2, seed=5) / 100, RATE)],
    }
    kept = {}
    for name, sounds in given.items():
        save_voice(tmp_path / name, name, sounds)
        kept[name] = open_speech(tmp_path / name)
        assert sum(sound.seconds for sound in kept[name]) == pytest.approx(3, abs=0.01)

    def quality(speech_by_name):
        sources = [Source(name, tuple(sounds)) for name, sounds in speech_by_name.items()]
        mixture = synthetic.mixed(truths)
        return snr(
            Separation(mixture, fit_model(mixture, sources, QUICK)).render()[0], truths["Low"]
        )

    assert quality(kept) > max(quality(given) - 1.5, 6)


def test_a_voice_samples_all_of_a_long_recording(tmp_path):
    ramp = Clip(np.linspace(0, 1, 600 * 4000), 4000)
    save_voice(tmp_path / "long.voice", "Host", [ramp])
    (sound,) = open_voice(tmp_path / "long.voice").sounds
    assert sound.seconds == pytest.approx(90)
    tenths = np.median(sound.read().reshape(10, -1), axis=1)
    np.testing.assert_allclose(tenths, np.arange(0.05, 1, 0.1), atol=0.015)


@pytest.mark.parametrize(("samples", "fault"), [(np.zeros(RATE), "silent"), ([1] * 99, "short")])
def test_a_voice_that_cannot_be_learned_is_not_saved(tmp_path, samples, fault):
    with pytest.raises(UnbraidError, match=f"take.wav.*{fault}"):
        save_voice(tmp_path / "Host.voice", "Host", [Clip(samples, RATE, "take.wav")])
    assert not list(tmp_path.iterdir())


def first_array(data):
    """Replace a project's first layer, or a voice's first sound."""
    return lambda _, members: members.update({min(members, key=lambda n: (n[:2], len(n), n)): data})


HUGE = npy(np.zeros((4, 1), "f")).replace(b"(4, 1), }" + b" " * 12, b"(4000000000000, 1), }")


@pytest.mark.parametrize("original", [VOICE, PROJECT], ids=["voice", "project"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(version=2), "newer Unbraid"),
        (lambda manifest, _: manifest.update(format="other"), "is not a"),
        (lambda manifest, _: manifest.pop("sounds"), "damaged: 'sounds'"),
        (lambda _, members: members.clear(), "is missing"),
        (lambda _, members: members.update(bomb=bytes(20_000_000)), "far too large"),
        (first_array(HUGE), "not of the size"),
        (first_array(npy(np.array([print], object))), "32-bit floats"),
        (first_array(npy(np.full((65, 3), np.nan, "f"))), "NaN"),
        (first_array(npy(np.ones((2, 2, 2), "f"))), "shape|not audio"),
    ],
)
def test_faulty_files_get_a_line_that_says_why(tmp_path, original, change, message):
    path = repacked(original, tmp_path, change, zipfile.ZIP_DEFLATED)
    with pytest.raises(UnbraidError, match=f"{original.name}.*({message})"):
        open_whole(path)


def test_layers_that_do_not_fit_together_are_refused(tmp_path):
    with pytest.raises(UnbraidError, match="shape"):
        open_whole(repacked(PROJECT, tmp_path, first_array(npy(np.ones((65, 4), "f")))))


def test_one_kind_of_file_is_not_taken_for_another():
    for path in (VOICE, VERSION_1 / "mixture.wav"):
        with pytest.raises(UnbraidError, match="is not a project"):
            open_project(path)
    with pytest.raises(UnbraidError, match="is not a saved voice"):
        open_speech(PROJECT)


def opens_or_is_refused(path):
    try:
        arrays = open_whole(path)
    except UnbraidError as fault:
        (line,) = str(fault).splitlines()
        return path.name in line
    return all(np.isfinite(array).all() for array in arrays)


FUZZ = settings(derandomize=True, deadline=None, max_examples=120, database=None)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.integers(-1, 5)
    | st.floats()
    | st.text("a\n/\0"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=2),
    max_leaves=3,
)


def slots(node):
    """Yield each (container, key) in a piece of JSON."""
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from slots(node[key])


@pytest.mark.parametrize("original", [VOICE, PROJECT], ids=["voice", "project"])
@FUZZ
@given(data=st.data())
def test_any_damage_to_the_bytes_is_survived(tmp_path_factory, original, data):
    content = bytearray(original.read_bytes())
    anywhere, ends = st.integers(0, len(content) - 1), st.integers(-400, 200)
    for at in data.draw(st.lists(anywhere | ends, max_size=3)):
        content[at] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / original.name
    path.write_bytes(content[: data.draw(st.none() | anywhere)])
    assert opens_or_is_refused(path)


@pytest.mark.parametrize("original", [VOICE, PROJECT], ids=["voice", "project"])
@FUZZ
@given(data=st.data())
def test_any_change_to_the_manifest_or_a_header_is_survived(tmp_path_factory, original, data):
    def change(manifest, members):
        if data.draw(st.integers(0, 3)):
            places = list(slots(manifest))
            node, key = places[data.draw(st.integers(0, len(places) - 1))]
            node[key] = data.draw(JSON | st.sampled_from(sorted(members)))
        else:
            name = data.draw(st.sampled_from(sorted(members)))
            members[name] = bytearray(members[name])
            members[name][data.draw(st.integers(0, 80))] = data.draw(st.integers(0, 255))

    assert opens_or_is_refused(repacked(original, tmp_path_factory.getbasetemp(), change))


def test_an_unknown_method_is_refused(tmp_path):
    with pytest.raises(UnbraidError, match="unknown method"):
        open_whole(repacked(PROJECT, tmp_path, lambda manifest, _: manifest.update(method="x")))
