//! Stands in for `hlsl.h`, which packaged builds of Clang leave out. A shader gets only the declarations that it can
//! need: the whole takes Clang a fifth of its time on a small shader, and a report shows what it got.

use std::collections::BTreeSet;

use super::Job;

/// A line with `// for` and some names is for a shader that has one of them, and a macro is for the lines after it.
const LINES: &str = include_str!("prelude.hlsli");

/// Each scalar type that a name can start with, and what it stands for unless it is a keyword.
const SCALARS: [(&str, Option<&str>); 16] = [
    ("bool", None),
    ("int", None),
    ("half", None),
    ("float", None),
    ("double", None),
    ("uint", Some("unsigned int")),
    ("dword", Some("unsigned int")),
    ("int32_t", Some("int")),
    ("uint32_t", Some("unsigned int")),
    ("int64_t", Some("long")),
    ("uint64_t", Some("unsigned long")),
    ("float32_t", Some("float")),
    ("float64_t", Some("double")),
    ("int16_t", Some("short")),
    ("uint16_t", Some("unsigned short")),
    ("float16_t", Some("half")),
];

pub(super) fn intrinsics() -> impl Iterator<Item = &'static str> {
    LINES.lines().filter_map(|line| line.split_once(" // for ")).flat_map(|(_, names)| names.split(' '))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

pub(super) fn for_job(job: &Job<'_>) -> String {
    let may_hide_names = job.source.contains("##") || job.source.contains("include") || !job.options.defines.is_empty();
    declarations((!may_hide_names).then_some(job.source), job.options.enable_16bit_types)
}

/// For `source`, or for any shader.
fn declarations(source: Option<&str>, has_16_bits: bool) -> String {
    let mut named: BTreeSet<&str> = source.into_iter().flat_map(words).collect();
    let mut kept = Vec::new();
    for line in LINES.lines().rev().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (code, is_needed) = match (line.split_once(" // for "), source) {
            (Some((code, names)), _) => (code, source.is_none_or(|it| names.split(' ').any(|name| it.contains(name)))),
            (None, _) => (line, words(line).nth(2).is_some_and(|defined| named.contains(defined))),
        };
        if is_needed {
            let code =
                if has_16_bits { code.into() } else { pattern!(r" _WIDTHS\(F, f, b, u?int16_t\)").replace(code, "") };
            named.extend(words(line));
            kept.push(code);
        }
    }
    let mut lines = Vec::from_iter((!kept.is_empty()).then(|| "#pragma clang system_header".to_owned()));
    for (scalar, meaning) in SCALARS.into_iter().filter(|(name, _)| has_16_bits || !name.ends_with("16_t")) {
        let is_named = |name: &str| source.is_none() || named.contains(name);
        lines.extend(meaning.filter(|_| is_named(scalar)).map(|meaning| format!("typedef {meaning} {scalar};")));
        let plain = meaning.unwrap_or(scalar);
        for rows in 1..=4 {
            let matrices =
                (1..=4).map(|columns| (format!("matrix<{plain}, {rows}, {columns}>"), format!("{rows}x{columns}")));
            let shapes = [(format!("vector<{plain}, {rows}>"), rows.to_string())].into_iter().chain(matrices);
            let shapes = shapes.filter(|(_, shape)| is_named(&format!("{scalar}{shape}")));
            lines.extend(shapes.map(|(ty, shape)| format!("typedef {ty} {scalar}{shape};")));
        }
    }
    lines.into_iter().chain(kept.into_iter().rev().map(Into::into)).map(|line| line + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shader_gets_only_what_it_names() {
        assert_eq!(declarations(Some("void main() { int v; }"), false), "");
        assert_eq!(
            declarations(Some("uint2 a; float2x3 b;"), false),
            "typedef matrix<float, 2, 3> float2x3;\ntypedef vector<unsigned int, 2> uint2;\n"
        );
        let with_min = declarations(Some("min(1, 2)"), false);
        assert!(
            with_min.contains("elementwise_min") && !with_min.contains("max") && !with_min.contains("16_t"),
            "{with_min}"
        );
        assert!(declarations(None, true).contains("typedef matrix<half, 4, 4> float16_t4x4;"));
    }
}
