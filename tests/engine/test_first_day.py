import random
from datetime import date, timedelta

import pytest

from recommender_app.engine.cards import Card
from recommender_app.engine.data.text import words_of
from recommender_app.engine.strategies import Trail, choose
from recommender_app.engine.strategies.base import Why
from recommender_app.engine.strategies.baselines import Similar
from recommender_app.engine.strategies.blend import Blend
from tests.engine.models import model_of, rules_of
from tests.engine.test_blend import SIZE, TEXTS, picks, tips

# Two sentences on each of three subjects: the first three, and then the same three again.
SENTENCES = {
    "Chinese": "自行车要上油 面包要用酵母 小猫晒太阳 修理自行车 刚烤的面包 我家小猫在睡觉",
    "Japanese": "自転車に油をさす パンを焼く 子猫が眠る 古い自転車を直す 固いパンを切る 庭で子猫と遊ぶ",
    "Korean": "자전거를,고친다 식빵을,굽는다 고양이가,잔다 자전거는,빠르다 식빵이,맛있어 고양이와,놀자",
    "Thai": "ซ่อมจักรยานเก่า อบขนมปังตอนเช้า ลูกแมวนอนหลับ ขี่จักรยานไปตลาด ขนมปังหอมมาก ฉันรักลูกแมว",
    "Hindi": "पुरानी,साइकिल ताज़ी,रोटी छोटी,बिल्ली साइकिल,चलाना रोटी,खाना बिल्ली,सोई",
    "Tamil": "பழைய,மிதிவண்டி சூடான,ரொட்டி சிறிய,பூனை மிதிவண்டி,ஓட்டு ரொட்டி,சாப்பிடு பூனை,தூங்கு",
    "Dutch compounds": "fietsketting broodrooster kattenbak bakfietsen volkorenbrood zwerfkatten",
}


@pytest.mark.parametrize("strategy", [Blend(), Similar()], ids=["blend", "similar"])
@pytest.mark.parametrize("language", SENTENCES)
def test_page_on_the_same_subject_comes_first_in_any_script(language, strategy):
    model = model_of(6, texts=SENTENCES[language].split())
    firsts = [choose(strategy, model, Trail([page]), rules_of(model), 1)[0].page for page in range(6)]
    assert firsts == [3, 4, 5, 0, 1, 2]


@pytest.mark.parametrize(
    "text", ["Café Straße", "CAFE\u0301 STRASSE", "ca\u00adfé_straße", "\uff43\uff41\uff46é, straße!"]
)
def test_ways_of_writing_a_word_are_one_word(text):
    assert words_of(text) == ["café", "strasse"]


def test_any_text_gives_words_that_can_be_numbered():
    dice = random.Random(0)
    ranges = [(0, 0x250), (0x900, 0x1100), (0x3000, 0x3100), (0xD700, 0xE000), (0x1F600, 0x20100)]
    for _ in range(300):
        text = "".join(chr(dice.randrange(*dice.choice(ranges))) for _ in range(dice.randrange(40)))
        assert all(len(word.encode()) > 1 and " " not in word for word in words_of(text))


@pytest.mark.parametrize("links", [{4: [0]}, {20: [0, 4]}, {0: [20], 4: [20]}, {1: [4], 2: [4]}])
def test_links_decide_between_equally_similar_pages(links):
    assert tips(model_of(SIZE, texts=TEXTS, links=links), [0], 1) == [4]


def test_page_that_the_text_names_goes_first():
    cards = [Card(f"/{page}/", "Sourdough" if page == 3 else f"Untitled {page}") for page in range(SIZE)]
    texts = [f"{text} {'sourdough' * (page < 5)}" for page, text in enumerate(TEXTS)]
    assert tips(model_of(SIZE, texts=texts, cards=cards), [0], 1) == [3]


def test_picture_decides_between_equally_similar_pages():
    cards = [Card(f"/{page}/", f"/{page}/", image="/photo.jpg" * (page == 3)) for page in range(SIZE)]
    assert tips(model_of(SIZE, texts=TEXTS, cards=cards), [0], 1) == [3]


@pytest.mark.parametrize("other_views", [0, 30, 200])
def test_one_visitors_path_does_not_overrule_the_text(other_views):
    others = [[page] for page in random.Random(0).choices(range(5, SIZE), k=other_views)]
    assert set(tips(model_of(SIZE, [[0, 22, 33], *others], texts=TEXTS), [0])) < {1, 2, 3, 4}


def test_without_views_no_reason_speaks_of_readers():
    model = model_of(SIZE, texts=TEXTS[:20] + [""] * 20, links={page: [7, page // 2] for page in range(SIZE)})
    reasons = {
        pick.why for page in range(SIZE) for trail in ([page], [3, page]) for pick in picks(model, trail, 10)
    }
    assert Why.SIMILAR in reasons
    assert not reasons & {Why.POPULAR, Why.READ_AFTER, Why.READ_WITH, Why.SAME_PATH}


@pytest.mark.parametrize("prefers_new", [True, False])
def test_date_counts_as_the_readers_do(prefers_new):
    """Readers go on to the newest, or the oldest, page on the subject. Nobody has read the last subjects."""
    dice, size, topics = random.Random(0), 1000, 190
    days = [dice.sample([0, 30, 200, 500, 900], 5) for _ in range(size // 5)]
    cards = [
        Card(f"/{page}/", f"/{page}/", date=date(2026, 6, 1) - timedelta(days[page // 5][page % 5]))
        for page in range(size)
    ]
    wanted = [5 * topic + own.index(0 if prefers_new else 900) for topic, own in enumerate(days)]
    starts = [
        [page for page in range(5 * topic, 5 * topic + 5) if page != one] for topic, one in enumerate(wanted)
    ]
    sessions = [[start, wanted[topic]] for topic in range(topics) for start in starts[topic][:2]]
    model = model_of(size, sessions, texts=[f"subject{page // 5:03x}" for page in range(size)], cards=cards)
    unread = range(topics, size // 5)
    assert sum(tips(model, [starts[topic][0]], 1) == [wanted[topic]] for topic in unread) >= 8
