//! Macros, conditionals and includes.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax;

use super::{one_line, refusal, reprint};

#[test]
fn macros_expand_as_in_c() {
    for (definitions, expr, expected) in [
        ("#define A B + 1\n#define B A", "A", "A + 1"),
        ("#define F(x) (x * 2)", "F(F(1 + 2)) + F", "(1 + 2 * 2) * 2 + F"),
        ("#define F (x)\n#define G() 1", "F + G ( )", "x + 1"),
        ("#define F(x) x\n#define G F", "G\n(3)", "3"),
        ("#define F(a) a * G\n#define G(a) F(a)", "F(2)(9)", "2 * 9 * G"),
        ("#define S(x) #x\n#define T(x) S(x)\n#define N 4", "f(S(N  +\"a\"), T(N))", r#"f("N +\"a\"", "4")"#),
        ("#define C(a, b, c) a##b ## c\n#define N 4", "C(float, N, ) + C(, , x) + C(1, 2, u)", "floatN + x + 12u"),
        ("#define F(a, ...) g(a, ## __VA_ARGS__)", "F(1) + F(1, 2, (3, 4))", "g(1) + g(1, 2, (3, 4))"),
        ("#define LO\\\nNG 1 + \\\r\n 2 // one \\\n more", "LONG", "1 + 2"),
        ("#define A 1\n#undef A\n# /* null */", "A + __LINE__ + __COUNTER__ + __COUNTER__", "A + 4 + 0 + 1"),
        ("", "__HLSL_VERSION + __spirv__ + __SHADER_TARGET_STAGE", "2021 + 1 + 5"),
    ] {
        let text = format!("{definitions}\nint a = {expr};");
        assert_eq!(reprint(&text), format!("int a = {expected};"), "{text}");
    }
}

#[test]
fn conditions_use_c_arithmetic() {
    for (condition, holds) in [
        ("1 + 2 * 3 == 7 && 'a' == 97", true),
        ("defined A && defined(F) && !defined B && A == F(2)", true),
        ("UNKNOWN || false", false),
        ("-1 < 0", true),
        ("-1 < 0u", false),
        ("-8 >> 1 == -4 && ~0 == -1 && -7 % 4 == -3", true),
        ("0 && 1 / 0", false),
        ("1 ? 0 ? 1 / 0 : 2 : 0", true),
        ("__has_include(\"no such file\")", false),
    ] {
        let text = format!("#define A 2\n#define F(x) x\n#if {condition}\nint yes;\n#else\nint no;\n#endif");
        assert_eq!(reprint(&text), if holds { "int yes;" } else { "int no;" }, "{condition}");
    }
}

#[test]
fn a_skipped_branch_may_hold_anything() {
    let text = "#ifdef A\n#if ((\n#else\n#error don't @\n#endif\n#elif 1\nint a;\n#elif 1 / 0\n#else\nint b;\n#endif";
    assert_eq!(reprint(text), "int a;");
}

#[test]
fn pack_matrix_orients_the_matrices_after_it() {
    let text = "typedef float2x2 M; float2x2 a;\n#pragma pack_matrix(row_major)\n\
        struct S { M b; matrix<int, 2, 2> c[2]; column_major float2x2 d; float2 e; };\n\
        _Pragma(\"pack_matrix(column_major)\") float2x2 f;";
    let expected = "typedef float2x2 M; float2x2 a; struct S { row_major M b; row_major matrix<int, 2, 2> c[2]; \
        column_major float2x2 d; float2 e; }; column_major float2x2 f;";
    assert_eq!(reprint(text), expected);
}

#[test]
fn mistakes_are_located() {
    for (text, expected) in [
        ("\n#error no way", ":2:2: #error no way"),
        ("#if 1\n", ":1:2: this conditional has no `#endif`"),
        ("#endif", ":1:2: `#endif` has no `#if`"),
        ("#if 1 / 0\n#endif", ":1:2: this condition divides by zero"),
        ("#defin A", ":1:2: `#defin` is not a directive"),
        ("#define F(a) a\nint a = F(1, 2);", ":2:9: the macro `F` takes 1 arguments, not 2"),
        ("#define F(a) a\nint a = F(1;", ":2:9: the arguments of `F` have no `)`"),
        ("#define A 1 +\n\nint a = A * 2;", ":3:11: expected an expression, found `*`"),
        ("#include \"absent.h\"", ":1:10: cannot find `absent.h`: name its folder with `-I`"),
    ] {
        assert_eq!(refusal(text), (Code::Syntax, expected.into()));
    }
}

/// Parses `main.hlsl` among `files`, with `-I inc -D N=3`.
fn with_files(files: &[(&str, &str)]) -> Result<String, String> {
    let folder = tempfile::tempdir().expect("a folder");
    std::fs::create_dir(folder.path().join("inc")).expect("a folder");
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).expect("a file"));
    let (include_dirs, defines) = (vec![folder.path().join("inc")], vec![("N".into(), "3".into())]);
    let mut sources = Sources::read(folder.path().join("main.hlsl")).expect("the main file");
    let file = syntax::parse(&mut sources, &Options { include_dirs, defines, ..Options::default() });
    file.map(|file| one_line(&file)).map_err(|error| error.summary(&sources))
}

#[test]
fn includes_are_found_beside_the_file_and_by_flag() {
    let main = "#include \"inc\\a.h\"\n#include <a.h>\n#define B \"b.h\"\n#include B\nint c = N;";
    let files =
        [("main.hlsl", main), ("inc/a.h", "\u{feff}#pragma once\r\n#include \"b.h\"\r\nint a;"), ("inc/b.h", "int b;")];
    assert_eq!(with_files(&files).as_deref(), Ok("int b; int a; int b; int c = 3;"));
}

#[test]
fn an_error_in_an_include_names_that_file() {
    let error = with_files(&[("main.hlsl", "#include \"a.h\""), ("a.h", "\nint 5;")]).unwrap_err();
    assert!(error.ends_with("a.h:2:5: expected a name, found `5`"), "{error}");
}

#[test]
fn a_file_that_includes_itself_meets_the_limit() {
    let error = with_files(&[("main.hlsl", "#include \"main.hlsl\"\n#include \"main.hlsl\"")]).unwrap_err();
    assert!(error.ends_with("includes nest past the limit of 64 files"), "{error}");
}
