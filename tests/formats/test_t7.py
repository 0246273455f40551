"""Saving and loading: what threpl does beyond Torch7, and damaged files."""

import os
import random
import struct

import pytest
from formats.samples import instance, number, string, table, vector
from helpers import th

import threpl
from threpl.formats import t7

SAMPLE = """{name = 'a\\nb', list = {1.5, true, -0.0}, x = torch.range(1, 6):view(2, 3):t(),
  ids = torch.LongTensor{7, 8}, bytes = torch.ByteStorage{10, 32}, none = torch.FloatTensor(),
  half = torch.HalfTensor{0.5}}"""


@pytest.mark.parametrize("setup", ["ascii()", "binary()", "binary():longSize(4)"])
def test_load_works_out_the_encoding(lua, setup):
    lua.run(f"f = torch.DiskFile('a.t7', 'w'):{setup} f:writeObject({SAMPLE}) f:close() t = torch.load('a.t7')")
    assert lua.show("t.name, 1 / t.list[3], t.x, t.x:stride(2), t.ids, t.bytes[1], t.none, t.half") == (
        "a\nb -inf 3x2[1 4 2 5 3 6] 3 2[7 8] 10 [] 1[0.5]"
    )


def test_long_ascii_arrays_keep_every_digit(lua):
    lua.run("""local x = torch.randn(30000) x[5], x[6] = 1 / 0, -1 / 0
        torch.save('a.t7', {x, x:float(), x:clone():clamp(-9, 9):mul(1e15):long()}, 'ascii')
        local t = torch.load('a.t7')
        assert(t[1]:equal(x) and t[2]:equal(x:float()) and t[3]:equal(x:clamp(-9, 9):mul(1e15):long()))""")


def test_cuda_tensors_load_as_cpu_ones(lua, tmp_path):
    (tmp_path / "a.t7").write_bytes(vector(b"torch.CudaTensor", b"torch.CudaStorage"))
    assert lua.show("torch.load('a.t7'), torch.load('a.t7'):type()") == "2[1 2] torch.FloatTensor"


def test_closures_and_bundled_functions_round_trip(lua):
    lua.run("""local n = 1
        local function twice(k) return k == 0 and n or 2 * twice(k - 1) end
        t = torch.deserialize(torch.serialize{twice, torch.tanh, torch.Tensor().add, math.floor})""")
    assert lua.show("t[1](3), t[2] == torch.tanh, t[3](torch.ones(1), 1), t[4](2.5)") == "8 true 1[2] 2"


def test_a_failed_save_leaves_the_old_file_whole(lua, tmp_path):
    lua.run("torch.save('a.t7', 'old')")
    message = lua.error("torch.save('a.t7', {torch.ones(1e5), {log = io.stdout}})")
    assert "Unwritable object <userdata> at <?>.2.log" in message
    assert lua.show("torch.load('a.t7')") == "old"
    assert os.listdir(tmp_path) == ["a.t7"]


def test_a_file_that_cannot_be_opened_gives_only_its_error(tmp_path):
    done = th("-e", "io.write(select(2, pcall(torch.save, 'no/such.t7', 1)))", cwd=tmp_path)
    assert "cannot open <no/such.t7>" in done.stdout and done.stderr == ""


@pytest.mark.parametrize("value", ["torch.IntStorage{5, 6, 7}", "{torch.ByteStorage{1, 2}}"])
def test_a_storage_that_lacks_four_bytes_does_not_pass_for_one_with_short_longs(lua, tmp_path, value):
    lua.run(f"torch.save('a.t7', {value})")
    (tmp_path / "a.t7").write_bytes((tmp_path / "a.t7").read_bytes()[:-4])
    assert "truncated" in lua.error("torch.load('a.t7')")
    with pytest.raises(threpl.FormatError, match="truncated"):
        threpl.load("a.t7")
    for first, mode in (0, "'b32'"), (1, "nil"):
        lua.run(f"""local f = torch.DiskFile('a.t7', 'w'):binary():longSize(4)
            f:writeObject(torch.IntStorage{{{first}}}) f:close()""")
        assert lua.show(f"torch.load('a.t7', {mode})[1]") == str(first)


def test_a_coroutine_cannot_be_saved(lua):
    assert "Unwritable object <thread> at <?>.1" in lua.error("torch.serialize{coroutine.create(function() end)}")


def test_an_interrupted_save_leaves_the_old_file_whole(tmp_path):
    code = """torch.save('a.t7', 'old')
        local Slow = torch.class('Slow')
        function Slow:write() io.popen('kill -INT ' .. io.popen('echo $PPID'):read()) while true do end end
        torch.save('a.t7', {torch.ones(1e5), _G.Slow()})"""
    assert th("-e", code, cwd=tmp_path).returncode == 130
    assert os.listdir(tmp_path) == ["a.t7"]
    assert th("-e", "io.write(torch.load('a.t7'))", cwd=tmp_path).stdout == "old"


def test_saving_keeps_links_and_permissions(lua, tmp_path):
    (tmp_path / "real").touch(0o640)
    (tmp_path / "link").symlink_to("real")
    lua.run("torch.save('link', 5) assert(torch.load('real') == 5)")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


def test_an_unclosed_file_is_flushed_at_exit(tmp_path):
    th("-e", "f = torch.DiskFile('a', 'w') f:writeInt(5) os.exit(3)", cwd=tmp_path)
    assert (tmp_path / "a").read_text() == "5\n"


def test_deep_nesting_and_wide_tables(lua):
    lua.run("""
        local Link = torch.class('Link')
        function Link:write(f) f:writeObject(self.next) end
        function Link:read(f) self.next = f:readObject() end
        local plain, custom, wide = {}, false, {}
        for i = 1, 20000 do plain, wide[i] = {plain}, i end
        for _ = 1, 7000 do local link = _G.Link() link.next, custom = custom, link end
        local t = torch.deserialize(torch.serialize{plain, custom, wide})
        plain, custom = t[1], t[2]
        for i = 1, 20000 do plain = plain[1] assert(t[3][i] == i) end
        for _ = 1, 7000 do custom = custom.next end
        assert(next(plain) == nil and custom == false)""")


@pytest.mark.parametrize(
    ("data", "phrase"),
    [
        (vector()[:-3], "truncated"),
        (vector(count=2**40), "cannot fit"),
        (vector(size=3), "does not fit its storage"),
        (vector(stride=-1), "strides [-1]"),
        (vector(offset=0), "offset 0"),
        (vector(storage=b"torch.IntStorage"), "not followed by a FloatStorage"),
        (struct.pack("<iiii", 3, 1, 1, 99) + bytes(20), "unknown object"),
        (instance(1, b"my.Thing"), "unknown Torch class <my.Thing>"),
        (instance(1, b"\x1b[2J"), "unknown Torch class <\\x1b[2J>"),
        (b"2\n" + b"9" * 350 + b"\n", "a length of"),
    ],
)
def test_damage_is_named_with_the_file_and_the_position(lua, tmp_path, data, phrase):
    (tmp_path / "a.t7").write_bytes(data)
    message = lua.error("torch.load('a.t7')")
    assert message.startswith("test:1: ")
    assert phrase in message
    assert "(in a.t7, at byte " in message


@pytest.mark.parametrize(("data", "phrase"), [(b"", "empty"), (b"PK\x03\x04", "PyTorch"), (b"<html>", "web page")])
def test_other_kinds_of_file_are_recognised(lua, tmp_path, data, phrase):
    (tmp_path / "a.t7").write_bytes(data)
    assert phrase in lua.error("torch.load('a.t7')")


@pytest.mark.filterwarnings("ignore:a.t7 holds more than one object")
@pytest.mark.parametrize("mode", ["binary", "ascii"])
def test_no_corruption_gets_past_the_checks(lua, tmp_path, mode):
    lua.run(f"torch.save('a.t7', {SAMPLE}, '{mode}')")
    whole, rng = (tmp_path / "a.t7").read_bytes(), random.Random(0)
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.choice([0, 1, 3, 4, 48, 57, 127, 255])
        (tmp_path / "a.t7").write_bytes(damaged)
        outcome = lua.run("local ok, t = pcall(torch.load, 'a.t7') print(ok or t)")
        assert outcome == "true\t\n" or "a.t7" in outcome
        try:
            threpl.save(threpl.load("a.t7"), "b.t7")
        except threpl.FormatError as error:
            assert "a.t7" in str(error)


def test_an_error_in_a_read_method_names_the_file_and_the_class(lua, tmp_path):
    (tmp_path / "a.t7").write_bytes(table(1, string(b"net"), instance(2, b"nn.Linear") + number(5)))
    message = lua.error("torch.load('a.t7')")
    assert message.startswith("test:1: ")
    assert message.endswith("(in a.t7, reading a nn.Linear)")


def test_nesting_past_the_limit_is_refused(lua, tmp_path, monkeypatch):
    monkeypatch.setattr(t7, "MAX_DEPTH", 50)
    (tmp_path / "a.t7").write_bytes(b"".join(struct.pack("<iii", 3, n, 1) + number(1) for n in range(1, 99)))
    assert "nested more than 50 deep" in lua.error("torch.load('a.t7')")
    assert "nested more than 50 deep" in lua.error("local t = {} t[1] = t torch.save('b.t7', t, 'binary', false)")
    with pytest.raises(threpl.FormatError, match="nested more than 50 deep"):
        threpl.load("a.t7")


def test_files_outlive_the_coroutine_that_opened_them(lua):
    lua.run("""local f
        assert(coroutine.resume(coroutine.create(function()
           f = torch.MemoryFile()
           f:writeObject {torch.deserialize(torch.serialize {x = torch.ones(2)})}
        end)))
        for _ = 1, 3 do collectgarbage() for i = 1, 1000 do coroutine.create(function() return i end) end end
        f:writeObject {5}
        f:seek(1)
        t, u = f:readObject(), f:readObject()
        f:close()""")
    assert lua.show("t[1].x, u[1]") == "2[1 1] 5"


def test_the_encoding_may_change_between_objects(lua):
    lua.run("""local f = torch.MemoryFile()
        f:writeObject('a') f:binary():writeObject('b') f:ascii() torch.ByteStorage {65}:write(f)
        assert(f:storage():string() == '2\\n1\\na\\n\\2\\0\\0\\0\\1\\0\\0\\0b1\\nA\\n\\0')""")
