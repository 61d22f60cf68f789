//! Links to Compiler Explorer. The whole state is in the address, so making one sends nothing anywhere.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hlslsmith_hlsl::options::Vulkan;
use serde_json::json;

use crate::store::Finding;
use crate::system::shell::Shell;
use crate::target::Descriptor;

/// Web servers refuse much longer addresses.
const LONGEST: usize = 7_500;

/// A link that opens `shader` on the site's newest build of the finding's compiler. For a compiler that the site
/// lacks it opens on DXC, for comparison; the second value says whether the compiler is the finding's own.
pub(super) fn link(finding: &Finding, shader: &str) -> Option<(String, bool)> {
    let own = Descriptor::of_kind(&finding.kind).explorer;
    let (site, command) = (own.or(Descriptor::STANDARD.explorer)?, &finding.evidence.command);
    let options = if own.is_some() {
        Shell::Posix.line(&without(command.get(1..).unwrap_or_default(), site.supplied))
    } else {
        standard_options(shader)
    };
    let (language, compilers) = (site.language, json!([{ "id": site.id, "options": options }]));
    let state = json!({ "sessions": [{ "id": 1, "language": language, "source": shader, "compilers": compilers }] });
    let link = format!("https://godbolt.org/clientstate/{}", STANDARD.encode(plain_ascii(&state.to_string())));
    (link.len() <= LONGEST).then_some((link, own.is_some()))
}

/// `words`, without the `supplied` runs of them.
pub(super) fn without(mut words: &[String], supplied: &[&[&str]]) -> Vec<String> {
    let mut kept = Vec::new();
    while let Some(first) = words.first() {
        let run = supplied.iter().find(|run| words.get(..run.len()).is_some_and(|start| start == **run));
        kept.extend(run.is_none().then(|| first.clone()));
        words = &words[run.map_or(1, |run| run.len())..];
    }
    kept
}

fn standard_options(shader: &str) -> String {
    let header = hlslsmith_hlsl::case::Header::parse(shader).unwrap_or_default();
    let profile = format!("{}_6_6", header.stage.unwrap_or_default().prefix());
    let environment = Vulkan::default().flag();
    let mut words = vec!["-T", &profile, "-E", "main", "-spirv", &environment];
    words.extend(header.flags.iter().map(String::as_str));
    Shell::Posix.line(&words)
}

/// Escapes the characters of `json` that could put `+` or `/` into its base64, which an address would mangle.
fn plain_ascii(json: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte < b'~' && !b">?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_holds_the_shader_and_the_flags() {
        let mut finding = Finding { kind: "dxc".into(), ..Finding::default() };
        finding.evidence.command = "dxc -T cs_6_6 -spirv case.hlsl -Fo case.spv".split(' ').map(Into::into).collect();
        let shader = "uint f(uint a) { return a >>> 1 ??? ~~~a; } // \u{e9}\u{1f600}\n";
        let (link, _) = link(&finding, shader).unwrap();
        let encoded = link.strip_prefix("https://godbolt.org/clientstate/").unwrap();
        assert!(!encoded.contains(['+', '/']), "{encoded}");
        let state: serde_json::Value = serde_json::from_slice(&STANDARD.decode(encoded).unwrap()).unwrap();
        assert_eq!(state["sessions"][0]["source"], shader);
        assert_eq!(state["sessions"][0]["compilers"][0], json!({ "id": "dxc_trunk", "options": "-T cs_6_6 -spirv" }));
    }
}
