import pytest


@pytest.fixture
def matrix(lua):
    lua.run("require 'optim' c = optim.ConfusionMatrix{'a', 'b', 'c'}")
    return lua


def test_every_form_of_example_is_counted(matrix):
    matrix.run("""c:add(2, 1) c:add(torch.Tensor{0, 0, 1}, 3) c:add(torch.Tensor{1, 0, 0}, torch.Tensor{0, 1, 0})
        c:add(1, 0) c:batchAdd(torch.Tensor{{0, 1, 0}, {0, 1, 0}}, torch.Tensor{2, -1})
        c:batchAdd(torch.Tensor{{3}, {3}}, torch.IntTensor{3, 3}) c:batchAdd(torch.ones(1), torch.zeros(1))
        c:updateValids()""")
    assert matrix.show("c.mat, c.valids, c.averageValid") == "3x3[0 1 0 1 1 0 0 0 3] 3[0 0.5 1] 0.5"


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        ("add(4, 1)", "prediction 4 is out of range: the classes are 1 to 3"),
        ("add(torch.ones(2, 3), 1)", "batchAdd takes batches"),
        ("batchAdd(torch.Tensor{1, 4}, torch.Tensor{1, 1})", "prediction 4 is out of range"),
        ("batchAdd(torch.Tensor{1, 0}, torch.Tensor{1, 2})", "prediction 0 is out of range"),
        ("batchAdd(torch.Tensor{1, 1}, torch.Tensor{1, 5})", "target 5 is out of range"),
        ("batchAdd(torch.ones(2), torch.ones(3))", "2 predictions for 3 targets"),
        ("render('size')", "the sort mode should be 'score' or 'occurrence', got size"),
        ("render('score', false, 0)", "block should be a number from 1 up"),
    ],
)
def test_misuse_is_refused_and_counts_nothing(matrix, call, phrase):
    assert phrase in matrix.error(f"c:{call}")
    assert matrix.show("c.mat:sum()") == "0"


def test_a_class_without_examples(matrix):
    matrix.run("c:add(1, 1) c:add(2, 1) c:add(2, 2)")
    assert "]]  nan% \t[class: c]\n + average row correct: 75% " in matrix.run("print(c)")
    assert matrix.show("c:farFrr()") == "3[0.5 0 -1] 3[0 0.5 -1] 2[0.5 0] 2[0 0.5]"


def test_render_shades_each_row_by_share_in_the_order_asked_for(lua):
    lua.run("require 'optim' c = optim.ConfusionMatrix{'a', 'b'} c.mat:copy(torch.Tensor{{2, 6}, {0, 1}})")
    assert lua.show("c:render('score', false, 1, 0)[1]") == "2x2[1 0 0.75 0.25]"
    assert lua.show("c:render('occurrence', false, 1, 0)[1]") == "2x2[0.25 0.75 0 1]"
    assert lua.show("torch.Tensor(c:render():size():totable())") == "3[3 50 250]"
    lua.run("local named = c:render() c.classes[1] = 'z' assert(not named:equal(c:render()))")
