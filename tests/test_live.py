from dataclasses import replace
from pathlib import Path

import pytest
import torch

from conftest import ARTICLES, GOLD, TYPES, write_lines
from qae.curation import audit
from qae.curation.advice import advice, clashes
from qae.curation.learner import Points, Posterior, kernel
from qae.curation.live import LiveModel
from qae.curation.pool import Pool
from qae.curation.queue import review_queue
from qae.curation.search import Search
from qae.curation.state import ArgumentLabel, AuditSentence, Judgement, Snippet
from qae.curation.workbench import Workbench
from qae.datasets.reading import read_data
from qae.models.device import pick_device
from qae.models.manifest import read_manifest, sentence_hash
from qae.progress import silent
from qae.records import Event, Span
from qae.text.corpus import Corpus
from qae.text.indexing import update_index
from qae.text.inflections import lemma
from qae.training.curated import from_curation
from qae.training.options import TrainOptions

ATTACK = 1


def marked(text):
    start, end = text.index("["), text.index("]") - 1
    return Snippet(text.replace("[", "").replace("]", ""), start, end, "doc")


@pytest.fixture
def search():
    return Search(update_index(Corpus(ARTICLES)).index)


def test_the_posterior_is_at_the_mode():
    torch.manual_seed(0)
    vectors = torch.nn.functional.normalize(torch.randn(2, 40, 8), dim=-1)
    points = Points(torch.randn(40) * 3, *vectors, torch.arange(40) % 7, (torch.arange(40) % 2).float())
    accepted = (torch.rand(40) < 0.5).float()
    p = Posterior(points, accepted).probabilities(points)
    assert torch.allclose(p, (points.prior + kernel(points, points) @ (accepted - p)).sigmoid(), atol=0.02)


def test_judgements_move_one_sense_of_a_keyword_and_leave_the_other(base, bench):
    live = LiveModel(base)
    asked = [marked("The concert was a [blast], fans said."), marked("The [blast] killed six people at the station.")]
    fun, bomb = live.fit(bench.state).scores(ATTACK, asked)
    for text in ("The party was a [blast].", "We had a [blast] at the festival.", "The show is a [blast] for kids."):
        bench.judge(ATTACK, marked(text), False)
    bench.judge(ATTACK, marked("A [blast] wounded two soldiers."), True)
    after = live.fit(bench.state).scores(ATTACK, asked)
    assert after[0] < min(fun / 2, live.threshold) and min(after[1], bomb) > 1.5 * live.threshold
    assert after == pytest.approx(LiveModel(base).fit(bench.state).scores(ATTACK, asked), abs=0.03)


def test_accepted_words_and_phrases_are_found_with_no_keyword(base, bench):
    sentence = marked("Rebels [opened fire] on a bus near the border.")
    for text in ("Gunmen [opened fire] on a crowd.", "Troops [opened fire] at dawn.", "He [opened fire] in a mall."):
        bench.judge(ATTACK, marked(text), True)
    bench.judge(ATTACK, marked("They recalled [9/11] in silence."), True)
    [events] = LiveModel(base).fit(bench.state).detect([sentence.words], ["Attack"])
    assert [event.trigger for event in events] == [sentence.span]


def test_the_queue_is_varied_goes_beyond_keywords_and_skips_what_is_judged_or_audited(base, bench, search):
    live = LiveModel(base)
    pool = Pool(search, live)

    def queue(barred=frozenset(), **options):
        fitted = live.fit(bench.state).types[ATTACK]
        return review_queue(fitted, pool.blocks(fitted.curated), barred, **options)

    first = queue()
    lemmas = [lemma(candidate.snippet.trigger) for candidate in first]
    assert max(map(lemmas.count, lemmas)) <= 2 and {bool(c.keyword) for c in first} == {True, False}
    assert queue(second_opinion=lambda block: (block.table.lemmas % 9 == 0).float()) != first
    bench.judge(ATTACK, first[0].snippet, True)
    second = [candidate.snippet for candidate in queue(frozenset({first[1].snippet.text}))]
    assert second and not {first[0].snippet, first[1].snippet} & set(second)


def test_advice_names_wrong_keywords_and_clashes(bench):
    for n in range(5):
        bench.judge(ATTACK, marked(f"Party {n} was a [blast]."), False)
    assert "“blast” is mostly wrong: 0 of 5" in advice(bench.state.type(ATTACK), "", settled=False)
    bench.add_keywords(2, ["blasts"])
    assert clashes(bench.state, [set() for _ in bench.state.types]) == {1: "Injury", 2: "Attack"}


def test_a_simulated_curator_answers_truly_within_its_budget_and_the_result_can_be_scored(qae):
    command = "simulate", GOLD, "--keywords", TYPES, "--judgements", 4
    qae(*command)
    state = Workbench.open(Path("my_types.db")).state
    gold = {(sentence_hash(s.words), e.type, s.text(e.trigger)) for s in read_data(GOLD).sentences for e in s.events}
    assert [len(curated.judgements) for curated in state.types] == [4] * 7
    for curated in state.types:
        for j in curated.judgements:
            assert ((sentence_hash(j.snippet.words), curated.name, j.snippet.trigger) in gold) == j.accepted
    qae(*command, fails="never overwrites")
    result = qae("eval", "--setting", "zero-shot", "--json").json
    assert result["protocol"]["truth"] == "judged snippets" and result["metrics"]["TC-overlap"]["recall"] is None
    assert set(result["systems"]) == {"keywords", "base, by name alone", "live, cross-validated"}
    assert "recall is unknown" in qae("eval", "--types", "my_types.db").out


def test_training_examples_honour_judgements_and_leave_out_the_audit(bench, search):
    rejected, unjudged, audited = [search.snippets(word, 1)[0] for word in ("blast", "attack", "raid")]
    bench.judge(ATTACK, rejected, False)
    bench.judge(ATTACK, gone := marked("Rebels [shelled] the town."), True, [ArgumentLabel("Actor", 0, 6)])
    bench.audit_sentence(audited, [])
    material, _ = from_curation(TrainOptions(out=Path("m"), types=bench.path), pick_device("cpu"), silent)
    targets = {(e.words, x.span): x.target for e in material.triggers for x in e.labels if x.type == "Attack"}
    assert (targets[rejected.words, rejected.span], targets[gone.words, gone.span]) == (0, 1)
    assert 0 < targets[unjudged.words, unjudged.span] < 1
    assert audited.words not in {example.words for example in material.triggers}
    labelled = {(a.role, a.span) for e in material.arguments if e.words == gone.words for a in e.arguments}
    assert labelled == {("Actor", Span(0, 1))} and len(material.arguments) > 20


def test_training_names_a_missing_corpus_and_types_with_no_examples(qae, bench, tiny):
    bench.use_corpus(Corpus(Path("moved")))
    qae("train", fails="--corpus")
    corpus = write_lines("c.jsonl", [{"text": f"A blast hit town {n}."} for n in range(9)])
    assert "No examples of Injury" in qae("train", "--corpus", corpus, "--encoder", tiny).err
    assert read_manifest(Path("my_types.model")).curation == bench.state.fingerprint()
    bench.add_keywords(ATTACK, ["raid again"])
    assert "out of date" in qae("extract", corpus, "--no-arguments").err


def test_the_audit_counts_recall_only_where_a_sentence_was_read_in_full():
    first, second = marked("A [blast] and a raid."), marked("A blast and a [raid].")
    both = tuple(Judgement(ATTACK, snippet, True) for snippet in (first, second))
    read = AuditSentence(Snippet(first.text), frozenset({ATTACK}), both)
    judged = replace(read, read_for=frozenset(), judgements=(Judgement(ATTACK, first, False),))
    found = audit.measure([read, judged], [[Event("Attack", first.span)]] * 2, {"Attack": ATTACK})
    assert (found["trigger_precision"]["value"], found["trigger_recall"]["value"]) == (50, 50)
