"""The core on its own, without the evaluator's veto, never proves what exact evaluation shows false."""

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from random_claims import lines, mutated

from symlm import InputError
from symlm.budget import briefly
from symlm.core.prover import prove
from symlm.meaning.posing import pose
from symlm.syntax.script import read_script
from symlm.witness.sampling import GENERIC, TINY, VARIED, Sampler

TRUE = lines("true", "more-true")


def is_shown_false(problem):
    sampler = Sampler(problem)
    trials = (
        sampler.trial(sizes, pools) for pools in (GENERIC, TINY, VARIED) for sizes in sampler.all_sizes[:7]
    )
    return any(trial and trial.failure(range(len(problem.goals))) for trial in trials)


@settings(max_examples=200)
@given(st.data())
def test_no_false_mutation_is_proved(data):
    def choose(options):
        return data.draw(st.sampled_from(options))

    text = mutated(choose, choose(TRUE))
    (entry,) = read_script(text)
    try:
        problem = None if isinstance(entry.claim, InputError) else pose(entry.claim, entry.context)
        assume(problem and not problem.lemmas and is_shown_false(problem))
    except InputError:
        assume(False)
    with briefly(0.3):
        attempt = prove(problem)
        assert attempt.open_goal, text  # neither proved, nor called impossible


def test_no_false_claim_of_the_collections_is_proved():
    for text in lines("false", "more-false"):
        (entry,) = read_script(text)
        with briefly(0.2):
            assert prove(pose(entry.claim, entry.context)).open_goal, text
