"""Random histories of a forum, with posts, edits, renames, second views, labels and takedowns.

- Any order of the same captures gives the same exports.
- Taking a label back restores every export.
- `forget` takes all that an author wrote, and leaves everyone else's own sentences alone.
"""

import itertools
import tempfile
from contextlib import closing
from datetime import date, timedelta

import pytest
from committing import exports, replay
from forum import HOST, Post, thread_page
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support import GERMAN, english

from corpusmith.corpus.forget.bans import author_ban
from corpusmith.corpus.forget.forgetting import forget
from corpusmith.corpus.labels.labelling import give_labels, new_label, remove_labels
from corpusmith.corpus.read.finding import find_sentences
from corpusmith.corpus.read.sentences import Owners
from corpusmith.stores.locations import open_store
from corpusmith.stores.rows import OccurrenceRow, SentenceRow
from corpusmith.text.identity import sentence_key

MEMBERS = ["otter_1", "heron_2", "vole_5", "newt_8"]
PHRASE = "I really do not know why."
A_PAGE = 3
members, threads, picks = st.sampled_from(MEMBERS), st.sampled_from([7, 8]), st.integers(0, 99)


class ForumHistory(RuleBasedStateMachine):
    @initialize(first_id=st.sampled_from([1, 500, 70_000]))
    def open_the_forum(self, first_id):
        self.folder, self.stores = tempfile.TemporaryDirectory(), itertools.count()
        self.store, self.sentences = self.new_store(), english()
        self.ids, self.days = itertools.count(first_id), itertools.count()
        self.posts, self.names = {7: [], 8: []}, {member: member for member in MEMBERS}
        self.captures, self.labels, self.forgotten = [], {}, {}
        self.captured = {}
        """The member and the newest text of each post that its thread was seen with."""
        for thread in self.posts:
            self.write(thread, MEMBERS[0], "own", 0)
            self.write(thread, MEMBERS[1], "phrase", 0)

    def teardown(self):
        self.store.close()
        self.folder.cleanup()

    def new_store(self):
        return open_store(f"{self.folder.name}/{next(self.stores)}.db", create=True)

    @precondition(lambda self: sum(map(len, self.posts.values())) < 25)
    @rule(thread=threads, member=members, kind=st.sampled_from(["own", "phrase", "german", "quote"]), pick=picks)  # fmt: skip
    def write(self, thread, member, kind, pick):
        posts, text = self.posts[thread], next(self.sentences)
        german = GERMAN[0].replace("Zug", f"Zug {thread}{len(posts)}")
        text += {"phrase": f" {PHRASE}", "german": f" {german}"}.get(kind, "")
        quotes = posts[pick % len(posts)].text if kind == "quote" else ""
        posts.append(
            Post(next(self.ids), member, sum(map(len, self.posts.values())) + 1, text, quotes)
        )
        self.capture(thread, len(posts) - 1, "thread")

    @rule(thread=threads, pick=picks, keeps_its_text=st.booleans())
    def edit(self, thread, pick, keeps_its_text):
        posts = self.posts[thread]
        post = posts[place := pick % len(posts)]
        posts[place] = post._replace(text=next(self.sentences) + f" {post.text}" * keeps_its_text)
        self.capture(thread, pick, "thread")

    @precondition(lambda self: not self.forgotten)
    @rule(member=members)
    def rename(self, member):
        self.names[member] += "x"
        for thread, posts in self.posts.items():
            for place in range(0, len(posts), A_PAGE):
                self.capture(thread, place, "thread")

    @rule(thread=threads, pick=picks, view=st.sampled_from(["thread", "permalink", "listing"]))
    def capture(self, thread, pick, view):
        page = pick % len(self.posts[thread]) // A_PAGE
        posts, topic = self.posts[thread][page * A_PAGE :][:A_PAGE], f"/topic/walks-{thread}/"
        shown = [post._replace(author=self.names[post.author]) for post in posts]
        if view == "listing":
            path, markup = "/recent", thread_page(shown, "Recent", thread=topic)
        else:
            query = (
                f"?post={posts[0].number}"
                if view == "permalink"
                else f"?page={page + 1}" * bool(page)
            )
            path, markup = topic + query, thread_page(shown, f"Walk {thread}")
        if view == "thread":
            self.captured |= {post.number: (post.author, post.text) for post in posts}
        if view != "listing" or len(posts) > 2:
            self.captures.append(
                (HOST + path, str(date(2020, 1, 1) + timedelta(next(self.days))), markup)
            )
            replay(self.store, self.captures[-1:])

    def give(self, store, text, label):
        for key, found in find_sentences(store, [sentence_key(text)]).items():
            give_labels(store, [new_label(key, label, found)])

    @rule(pick=picks, label=st.sampled_from(["junk", "deu", "eng"]), is_taken_back=st.booleans())
    def label(self, pick, label, is_taken_back):
        before = exports(self.store)
        if texts := [row["text"] for row in before["sentences"] if row["text"] not in self.labels]:
            self.give(self.store, text := texts[pick % len(texts)], label)
            assert (text in {row["text"] for row in exports(self.store)["sentences"]}) == (
                label == "eng"
            )
            if is_taken_back:
                remove_labels(self.store, [sentence_key(text)])
                assert exports(self.store) == before
            else:
                self.labels[text] = label

    @rule(member=members)
    def forget_a_member(self, member):
        self.forgotten[member] = self.names[member]
        forget(self.store, [author_ban(self.names[member], HOST)])

    @precondition(lambda self: not self.labels and not self.forgotten)
    @rule(order=st.randoms(), batch=st.integers(1, 5), member=members)
    def replay_in_another_order(self, order, batch, member):
        captures = order.sample(self.captures, len(self.captures))
        with closing(self.new_store()) as other, closing(self.new_store()) as forewarned:
            forget(forewarned, bans := [author_ban(self.names[member], HOST)])
            for start in range(0, len(captures), batch):
                for store in (other, forewarned):
                    replay(store, captures[start : start + batch])
            assert exports(other) == exports(self.store)
            forget(other, bans)
            forget(forewarned, [])  # As the next command would.
            for kind in ("sentences", "documents"):
                assert exports(forewarned)[kind] == exports(other)[kind]

    @invariant()
    def each_post_is_one_document_with_its_own_words(self):
        now = exports(self.store)
        left = [
            (self.names[m], text) for m, text in self.captured.values() if m not in self.forgotten
        ]
        sentences = {f"{part.rstrip('.')}." for _, text in left for part in text.split(". ")}
        wanted = {s for s in sentences if "Zug" not in s and self.labels.get(s, "eng") == "eng"}
        assert {row["text"] for row in now["sentences"]} == wanted
        with_a_sentence = [pair for pair in left if any(text in pair[1] for text in wanted)]
        assert sorted((row["author"], row["text"]) for row in now["documents"]) == sorted(
            with_a_sentence
        )
        assert len({row["thread"] for row in now["documents"]}) <= len(self.posts)
        theirs = (text for member, text in self.captured.values() if member in self.forgotten)
        assert not any(text.partition(". ")[0] in str(now) for text in theirs)

    @invariant()
    def the_counts_add_up(self):
        sentences = self.store.find(SentenceRow, {})
        places = {(row.sentence, row.document) for row in self.store.find(OccurrenceRow, {})}
        assert sum(kept.occurrences for kept in Owners(self.store).of(sentences)) == len(places)
        assert sum(exports(self.store)["totals"][0].values()) == len(sentences)


TestForumHistory = pytest.mark.slow(ForumHistory.TestCase)
TestForumHistory.settings = settings(
    max_examples=25,
    stateful_step_count=20,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
