import json
from dataclasses import replace

import numpy as np
import pytest

from workbench import InputError, voice
from workbench.cli.main import main
from workbench.voice import trials

SMALL = voice.Recogniser(components=8)


def _with(recordings, **changes):
    return replace(recordings, entries=tuple(replace(entry, **changes) for entry in recordings.entries))


def test_trials_are_across_sessions_and_within_sex(recordings):
    result = voice.validate_recordings(recordings, recogniser=SMALL)
    table, entry = result.trials, {entry.speech.name: entry for entry in recordings.entries}
    assert (table["same"].sum(), len(table)) == (48, 48 + 24 * 5 * 4)
    assert all(entry[row.file].session == row.without_session for row in table[table["same"]].itertuples())
    assert all(entry[row.file].sex == recordings.speakers[row.enrolled][0].sex for row in table.itertuples())
    assert result.performance.cllr < 0.3
    backwards = voice.validate_recordings(replace(recordings, entries=recordings.entries[::-1]), recogniser=SMALL)
    assert backwards.trials.equals(table)


def test_a_model_never_holds_the_session_that_it_is_tested_on(recordings):
    """Give every session a voice of its own: only a leak could then tell the speakers apart."""
    voices = [own[0].speech for own in voice.simulated_speech().speakers.values()]
    entries = [
        voice.Entry(replace(speech.cut(at, at + 500), name=f"{n} {at}"), str(n // 2), str(n % 2))
        for n, speech in enumerate(voices)
        for at in (0, 500)
    ]
    assert voice.validate_recordings(voice.RecordingList(tuple(entries)), recogniser=SMALL).performance.cllr > 0.9


def test_without_a_background_nobody_is_trained_on_where_tested(recordings, monkeypatch):
    turns, turn = [], trials._turn

    def watched(tested, background, *rest):
        table = turn(tested, background, *rest)
        turns.append(({*table["enrolled"], *table["speaker"]}, {own[0].source for own in background}))
        return table

    monkeypatch.setattr(trials, "_turn", watched)
    result = voice.validate_recordings(_with(recordings, background=False, sex=""), recogniser=SMALL)
    assert [len(tested & trained) for tested, trained in turns] == [0, 0]
    assert len(result.performance.same_source) == 48
    assert result.performance.eer < 0.05


def test_one_session_each_is_refused(recordings):
    with pytest.raises(InputError, match="0 speakers outside the background have two or more sessions"):
        voice.validate_recordings(_with(recordings, session="1"))


def test_the_validate_command(list_file, capsys):
    assert main(["voice", "validate", str(list_file), "--components", "8", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["cllr_min"] <= printed["cllr"] < 0.3
    assert printed["eer"] < 0.05
    assert "all of a speaker's speech outside one session" in printed["description"]
    assert main(["voice", "validate", str(list_file), "--features", "plp"]) == 2
    assert "'rasta-plp'" in capsys.readouterr().err


def test_the_compare_command(list_file, talk, upload, capsys):
    list_file.with_name("0-long.flac").write_bytes(upload(talk(0, 5, 6), name="a.flac").content)

    def files(*names):
        return [str(list_file.with_name(f"{name}.flac")) for name in names]

    words = [
        "voice",
        "compare",
        *files("0-3"),
        "--reference",
        *files("0-0"),
        "--control",
        *files("0-1", "0-2", "0-long"),
    ]
    words += ["--population", *files(*(f"{n}-0" for n in range(1, 24))), "--trace-seconds", "1", "--components", "8"]
    assert main([*words, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert 0 < printed["log10_lr"] <= printed["bounds"][1] <= np.log10(24)
    assert main(words) == 0
    assert f"log10 LR {printed['log10_lr']:.2f}" in capsys.readouterr().out


def test_real_speech(real_data):
    recordings = voice.read_recordings(real_data / "librispeech-8k" / "recordings.csv")
    performance = voice.validate_recordings(recordings).performance
    assert performance.eer <= 0.10
    assert performance.cllr <= 0.45


def test_the_compare_command_gives_no_lr_in_unlike_noise(list_file, talk, upload, tmp_path, capsys):
    for name, samples in {"r": voice.CHANNELS["noise"].on_samples(talk(99), 0), "c": talk(99, 1, 12)}.items():
        (tmp_path / f"{name}.wav").write_bytes(upload(samples).content)
    (tmp_path / "trace.wav").write_bytes(upload(talk(99, 2, 2)).content)
    words = ["voice", "compare", tmp_path / "trace.wav", "--reference", tmp_path / "r.wav", "--control"]
    assert main([*map(str, [*words, tmp_path / "c.wav", "--population", list_file]), "--components", "8"]) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert "There is no LR" in printed.err
    assert "sampling rate" in printed.err
