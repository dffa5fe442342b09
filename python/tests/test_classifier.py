"""`kolmos.Classifier` is the command's classifier, and a scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import kolmos


@parametrize_with_checks([kolmos.Classifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_pipeline_is_cross_validated_in_other_processes():
    pipeline = make_pipeline(StandardScaler(), kolmos.Classifier())
    assert cross_val_score(pipeline, *load_iris(return_X_y=True), n_jobs=2).mean() > 0.9


def test_probabilities_are_the_commands(command, samples):
    file = samples / "weather.csv"
    frame = pd.read_csv(file)
    fitted = kolmos.Classifier().fit(questions := frame.drop(columns="sky"), frame.sky)
    answers = command.run_json("classify", "--train", file, file)
    expected = [[answer["probabilities"][label] for label in fitted.classes_] for answer in answers]
    assert fitted.predict_proba(questions).tolist() == expected
    assert pickle.loads(pickle.dumps(fitted)).predict_proba(questions).tolist() == expected


def test_labels_come_back_as_they_were_given():
    for labels in [["NA", "?", " padded "], list(range(12)), [True, False]]:
        rows = np.repeat(np.arange(len(labels)), 12)
        fitted = kolmos.Classifier(categories=[0]).fit(rows[:, None], np.array(labels)[rows])
        assert fitted.predict(np.arange(len(labels))[:, None]).tolist() == labels


def test_a_list_of_strings_is_text():
    texts = [f"{word} {number}" for number in range(9) for word in ["win cash now", "see you soon"]]
    fitted = kolmos.Classifier().fit(texts, ["spam", "ham"] * 9)
    assert fitted.predict(["cash to win", "see you\tlater"]).tolist() == ["spam", "ham"]
    with pytest.raises(ValueError, match="list of strings"):
        fitted.predict(np.ones((2, 2)))
    assert fitted.predict(pd.Series(["win cash"])).tolist() == ["spam"]


def test_a_category_is_the_same_in_any_numeric_type():
    codes = np.tile([7, 3, 11, 5], 15)
    labels = np.isin(codes, [3, 11])
    fitted = kolmos.Classifier(categories=["c"]).fit(pd.DataFrame({"c": codes}), labels)
    expected = fitted.predict_proba(pd.DataFrame({"c": codes[:4]}))
    for column in [[*codes[:4], np.nan], pd.array([*codes[:4], None], dtype="Int64")]:
        assert fitted.predict_proba(pd.DataFrame({"c": column}))[:4].tolist() == expected.tolist()

    fitted = kolmos.Classifier().fit(pd.DataFrame({"flag": labels}), labels)
    assert fitted.predict(pd.DataFrame({"flag": [1.0, 0.0]})).tolist() == [True, False]


def test_categorical_and_datetime_columns_keep_their_types():
    codes = np.tile([7, 3, 11, 5], 15)
    labels = np.isin(codes, [3, 11])
    declared = kolmos.Classifier(categories=["c"]).fit(frame := pd.DataFrame({"c": codes}), labels)
    typed = kolmos.Classifier().fit(categorical := frame.astype("category"), labels)
    assert typed.predict_proba(categorical).tolist() == declared.predict_proba(frame).tolist()

    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=200)})
    fitted = kolmos.Classifier().fit(days[::2], np.arange(0, 200, 2) >= 100)
    assert fitted.predict(days.iloc[[11, 181]]).tolist() == [False, True]
