"""What a user does with the installed Python package. It runs in a clean environment, outside the checkout."""

import json
import multiprocessing
import pickle
import sys
import unittest
from pathlib import Path

import ptxfix

TRIPLE = 'target triple = "nvptx64-nvidia-cuda"\n'
CALLS_F = TRIPLE + "declare void @f(ptr)\ndefine ptx_kernel void @my.kernel(ptr %p) {\n  call void @f(ptr %p)\n  ret void\n}\n"
LONG = TRIPLE + "".join(f"define void @f.{number}() {{\n  ret void\n}}\n" for number in range(60_000))


def count_renames(text):
    return len(ptxfix.fix(text).renames)


class Package(unittest.TestCase):
    def test_it_is_the_installed_one(self):
        self.assertTrue(Path(ptxfix.__file__).is_relative_to(sys.prefix))
        self.assertTrue(Path(ptxfix.__file__).with_suffix(".pyi").exists())
        self.assertTrue(Path(ptxfix.__file__).with_name("py.typed").exists())

    def test_fix_gives_the_text_and_the_report(self):
        fixed = ptxfix.fix(CALLS_F, llvm=14, relocatable=True, arch=None)
        self.assertIn("@my_$_kernel(i8* %p)", fixed.text)
        self.assertEqual((fixed.renames[0]["from"], fixed.renames[0].to), ("my.kernel", "my_$_kernel"))
        self.assertEqual(json.loads(json.dumps(fixed))["text"], fixed["text"])
        self.assertEqual(pickle.loads(pickle.dumps(fixed)).bytes, fixed.text.encode())

    def test_the_stubs_have_each_field(self):
        stubs = Path(ptxfix.__file__).with_suffix(".pyi").read_text()
        fixed, answer = ptxfix.fix(Path("sample.bc").read_bytes()), ptxfix.explain("no libcall available for fexp")
        placed = next(found for found in fixed.diagnostics if found.source)
        rows = [fixed.renames[0], fixed.substitutions[0], fixed.external_calls[0], answer.errors[0], answer.recipes[0]]
        for record in [fixed, answer, placed, placed.source, *rows]:
            for name in record.keys() - {"from"}:
                self.assertIn(f"    {name}: ", stubs)

    def test_a_library_is_linked(self):
        Path("f.ll").write_text("define void @f(ptr %p) {\n  ret void\n}\n")
        self.assertIn("define internal void @f(", ptxfix.fix(CALLS_F, link=[Path("f.ll")]).text)

    def test_a_byte_that_is_no_utf8_stays(self):
        self.assertEqual(ptxfix.fix(b"@a = global i8 0 ; \xe9\n").bytes, b"@a = global i8 0 ; \xe9\n")

    def test_bad_arguments_are_named(self):
        for options, words in [({"llvm": 3}, "`llvm`"), ({"lvm": 19}, "unknown field `lvm`"), ({"skip": "a"}, "`skip`")]:
            self.assertRaisesRegex(ValueError, words, ptxfix.fix, CALLS_F, **options)
        self.assertRaisesRegex(ValueError, "does not look like", ptxfix.fix, "Dear all")
        self.assertRaisesRegex(TypeError, "list of paths", ptxfix.fix, CALLS_F, link="f.ll")
        self.assertRaises(TypeError, ptxfix.fix, 7)

    def test_explain(self):
        answer = ptxfix.explain("error: no libcall available for fexp")
        self.assertTrue(answer.known)
        self.assertIn("libdevice", answer.text)
        self.assertFalse(ptxfix.explain(b"all is well").known)

    def test_a_forked_process_repairs_a_long_module_after_its_parent_has(self):
        self.assertEqual(count_renames(LONG), 60_000)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(pool.apply(count_renames, [LONG]), 60_000)


if __name__ == "__main__":
    unittest.main()
