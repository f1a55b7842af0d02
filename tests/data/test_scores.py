import numpy as np
import pytest

from workbench import InputError
from workbench.data import Ambiguous, Upload, read_scores


def upload(text):
    return Upload("scores.csv", text.encode())


@pytest.mark.parametrize(
    "pair", ["1/0", "1.0/0.0", "TRUE/FALSE", "same/different", "SS/DS", "KM/KNM", "Hp/Hd", "target/non-target"]
)
def test_labels(pair):
    same, different = pair.split("/")
    scores = read_scores(upload(f"id,Label,a,b\n1,{different},-1.5,2\n2,{same},3.5,7\n"), scale="score")
    assert (scores.names, scores.is_same.tolist()) == (("a", "b"), [False, True])
    assert scores.values.tolist() == [[-1.5, 2], [3.5, 7]]


def test_unknown_labels_are_asked_about():
    file = upload("kind,x\nA,1.5\nB,2.5\n")
    for option, given in (("label", {}), ("same", {"label": "kind"})):
        with pytest.raises(Ambiguous) as asked:
            read_scores(file, scale="score", **given)
        assert asked.value.option == option
    assert read_scores(file, scale="score", label="kind", same="B").is_same.tolist() == [False, True]
    with pytest.raises(Ambiguous, match="means same-source"):
        read_scores(upload("different,x\n1,1.5\n0,2.5\n"), scale="score", label="different")


def test_headerless_files_lose_no_row():
    scores = read_scores(same_source=upload("Inf\n100\n"), different_source=upload("0\n0,01\n"), scale="lr")
    assert scores.log10_lrs[:, 0].tolist() == [np.inf, 2, -np.inf, -2]
    assert scores.is_same.tolist() == [True, True, False, False]
    assert len(read_scores(upload("0.5,same\n-1.5,different\n2.5,same\n"), scale="ln")) == 3


def test_source_ids_give_the_truth():
    scores = read_scores(upload("source_1,source_2,score\n007,7,0.5\n7,7,2.5\n"), scale="score")
    assert (scores.left.tolist(), scores.is_same.tolist(), scores.names) == (["007", "7"], [False, True], ("score",))


def test_the_scale_is_never_guessed():
    file = upload("same_source,x\n1,2.302585092994046\n0,-1.5\n")
    assert read_scores(file, scale="ln").log10_lrs[0, 0] == pytest.approx(1)
    for scale in (None, "lr"):
        with pytest.raises(Ambiguous, match="scale="):
            read_scores(file, scale=scale)


@pytest.mark.parametrize(
    ("rows", "message"),
    [("1,2\n1,3\n", "no different-source"), ("0,2\n", "no same-source"), ("1,NaN\n0,3\n", "NaN.*row 2")],
)
def test_refusals(rows, message):
    with pytest.raises(InputError, match=message):
        read_scores(upload("same_source,x\n" + rows), scale="log10")


def test_real_speaker_scores(real_data):
    scores = read_scores(real_data / "tables/nfi_asr_scores.csv", scale="score")
    assert (scores.values.shape, scores.is_same.sum()) == ((630, 1), 56)
    assert ((scores.left == scores.right) == scores.is_same).all()


@pytest.mark.parametrize("lr", ["1e-1100", "2.5E+400"])
def test_an_extreme_lr_does_not_become_zero_or_infinite(lr):
    with pytest.raises(InputError, match=r"row 3.*log10"):
        read_scores(upload(f"same_source,x\n1,2\n0,{lr}\n"), scale="lr")
