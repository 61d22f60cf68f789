//! The probes' texts.

use std::sync::LazyLock;

use hlslsmith_generator::OTHER_FLAGS;
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::stage::{Stage, Stages};

const TABLE: &str = include_str!("probes.txt");
const DATA: &str =
    "// hlslsmith: input data = [1, 2, 3, 4, 5, 6, 7, 8]\n[[vk::binding(0)]] RWStructuredBuffer<uint> data;\n";
const POINTER: &str = "template <uint Class, typename T>\n\
    using Pointer = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<uint, Class> >, T>;\n";

/// A feature, and a case that uses it.
pub(super) type Probe = (Feature, String);

/// Every feature's probes, in the table's order.
pub(super) fn all() -> &'static [Probe] {
    static ALL: LazyLock<Vec<Probe>> = LazyLock::new(|| {
        let probe = |section: &str| {
            let (name, rest) = section.split_once('\n')?;
            Some((Feature::named(name.trim())?, expand(rest)))
        };
        TABLE.split("\n== ").skip(1).map(|section| probe(section).expect("a probe names a feature")).collect()
    });
    &ALL
}

/// A case that uses no feature, under these header flags.
pub(super) fn plain(flags: &[String]) -> String {
    // The case is a compute shader, whatever profile the flags name.
    let header = if flags.is_empty() {
        String::new()
    } else {
        format!("// hlslsmith: flags {}\n// hlslsmith: stage compute\n", flags.join(" "))
    };
    expand(&format!("{header}> data[8] = data[1] + 5u;"))
}

/// The same under one flag that a case may draw, in a stage that takes it.
pub(super) fn with_flag(words: &str) -> String {
    let stages = OTHER_FLAGS.iter().find(|flag| flag.words == words).map_or(Stages::ALL, |flag| flag.stages);
    let (stage, output) = match stages.iter().next() {
        Some(Stage::Vertex) => ("vertex", "SV_Position"),
        Some(Stage::Pixel) => ("pixel", "SV_Target"),
        _ => return plain(&[words.into()]),
    };
    format!("// hlslsmith: stage {stage}\n// hlslsmith: flags {words}\nfloat4 main() : {output} {{ return 1; }}\n")
}

/// A mistake that any compiler should refuse, and place.
pub(super) fn mistake() -> String {
    expand("// hlslsmith: expect error at 6\n> data[8] = data[1] +;")
}

fn expand(rows: &str) -> String {
    let (body, declarations): (Vec<&str>, Vec<&str>) =
        rows.lines().filter(|line| !line.is_empty()).partition(|line| line.starts_with("> "));
    let (header, declarations): (Vec<&str>, Vec<&str>) = declarations.iter().partition(|line| line.starts_with("//"));
    let mut text: String = header.iter().flat_map(|line| [line, "\n"]).collect();
    text += if rows.contains("data") { DATA } else { "" };
    text += if rows.contains(" Pointer<") { POINTER } else { "" };
    text.extend(declarations.iter().flat_map(|line| [line, "\n"]));
    if !body.is_empty() {
        text += "[numthreads(1, 1, 1)]\nvoid main() {\n";
        text.extend(body.iter().flat_map(|line| [" ", &line[1..], "\n"]));
        text += "}\n";
    }
    text
}
