//! The `// RUN:` lines of a lit test.

use std::path::Path;

use crate::system::files::folder_of;

/// For each command that compiles the test at `path`, its arguments in DXC's spelling.
pub(crate) fn commands(text: &str, path: &Path) -> Vec<Vec<String>> {
    let lines = pattern!(r"(?m)\bRUN:(.*)$").captures_iter(text).map(|found| found[1].trim().to_owned());
    let script = Vec::from_iter(lines).join("\n").replace("\\\n", " ");
    script.lines().flat_map(|line| pattern!(r"\||&&|;").split(line)).filter_map(|one| command(one, path)).collect()
}

fn command(line: &str, path: &Path) -> Option<Vec<String>> {
    let line = pattern!(r"\d?>.*").replace(line, "");
    let words = shell_words::split(&line).ok()?;
    let program = words.iter().position(|word| pattern!(r"^%?(dxc|clang)").is_match(word))?;
    words.iter().any(|word| word == "%s" || word.starts_with("%t/") && word.ends_with(".hlsl")).then_some(())?;
    let folder = folder_of(path).to_string_lossy();
    let mut arguments = Vec::new();
    for word in &words[program + 1..] {
        match word.as_str() {
            "-fnative-half-type" => arguments.push("-enable-16bit-types".into()),
            "-hlsl-entry" => arguments.push("-E".into()),
            _ if let Some(profile) = profile_of_triple(word) => arguments.extend(["-T".into(), profile]),
            _ => arguments.push(word.replace("%S", &folder).replace("%p", &folder)),
        }
    }
    Some(arguments)
}

/// `cs_6_3` for Clang's `dxil-pc-shadermodel6.3-compute`.
fn profile_of_triple(word: &str) -> Option<String> {
    let found =
        pattern!(r"(?:^|=)(?:dxil|spirv)[\w.]*-\w*-(?:shadermodel6\.(\d+)|vulkan[\d.]*)-(\w+)$").captures(word)?;
    let stage = hlslsmith_hlsl::stage::Stage::named(&found[2])?;
    Some(format!("{}_6_{}", stage.prefix(), found.get(1).map_or("6", |minor| minor.as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compile_gives_its_arguments() {
        let text = "// RUN: not %dxc -T ps_6_0 \\\n// RUN:   -I %S/inc %s 2>&1 | FileCheck %s\n\
            // RUN: %clang_cc1 -triple dxil-pc-shadermodel6.3-compute %s > %t && FileCheck %s\n// RUN: %dxc other.hlsl\n";
        let commands = commands(text, Path::new("tests/a.hlsl")).into_iter().map(|words| words.join(" "));
        assert_eq!(Vec::from_iter(commands), ["-T ps_6_0 -I tests/inc %s", "-triple -T cs_6_3 %s"]);
    }
}
