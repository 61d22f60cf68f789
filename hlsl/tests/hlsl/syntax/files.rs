//! Files as editors save them, and errors as users see them.

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::source::{DecodeError, Sources, Span, decode};

#[test]
fn every_encoding_gives_the_same_text() {
    let text = "// café\nint a;\n";
    let windows = text.replace('\n', "\r\n");
    let utf16 =
        |mark: &str, bytes: fn(u16) -> [u8; 2]| format!("{mark}{windows}").encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 8] = [
        windows.clone().into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        text.chars().map(|latin| latin as u8).collect(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
        utf16("", u16::to_be_bytes),
    ];
    for bytes in saved {
        assert_eq!(decode(&bytes).as_deref(), Ok(text), "{bytes:?}");
    }
}

#[test]
fn binary_and_huge_files_are_refused() {
    let module = [0x0723_0203u32, 0x0001_0600, 0, 20, 0, 0x0002_0011, 1].map(u32::to_le_bytes).concat();
    for bytes in [module, vec![0; 100], (1..=255).collect()] {
        assert_eq!(decode(&bytes), Err(DecodeError::Binary));
    }
    assert_eq!(decode(&vec![b' '; (16 << 20) + 1]), Err(DecodeError::TooLarge));
}

#[test]
fn an_error_and_its_note_each_give_a_place_and_an_excerpt() {
    let sources = Sources::new("a b.hlsl", "int x;\nfloat x;\n");
    let error = Diagnostic::new(Code::Type, Span { start: 13, end: 14 }, "`x` is declared twice")
        .with_note(Span { start: 4, end: 5 }, "it is first declared here");
    let expected = "\
a b.hlsl:2:7: error: `x` is declared twice
  |
2 | float x;
  |       ^
a b.hlsl:1:5: note: it is first declared here
  |
1 | int x;
  |     ^
";
    assert_eq!(error.render(&sources, false), expected);
}

#[test]
fn a_huge_line_is_cut_to_the_part_at_fault() {
    let text = format!("/*{}*/ @ /*{0}*/", "é".repeat(500_000));
    let rendered = super::parse(&text).unwrap_err().render(&Sources::new("f", text), false);
    assert!(rendered.starts_with("f:1:1000006: error: expected a declaration, found `@`"), "{rendered}");
    assert!(rendered.len() < 1000 && rendered.contains("*/ @ /*"), "{rendered}");
}
