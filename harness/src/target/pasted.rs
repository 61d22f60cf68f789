//! A target made of a command line as its user ran it.

use std::path::Path;

use super::executable::scratch;
use super::{Kind, Target, Template};
use crate::judge::JudgeError;

/// DXC's flags for further outputs, which must not land in the user's folder.
const OTHER_OUTPUTS: [&str; 7] = ["-Fc", "-Fh", "-Fd", "-Fe", "-Fre", "-Frs", "-Fsh"];

/// The target that runs `command` with each case in the place of `file`, and with its outputs in a scratch folder. A
/// known compiler is recognised by its program's name, and brings its dialect.
pub fn pasted(command: &[String], file: &Path) -> Result<impl Target + use<>, JudgeError> {
    let program = Path::new(command.first().map_or("", String::as_str));
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let like = Kind::ALL.into_iter().find(|kind| kind.tool().is_some_and(|tool| name.starts_with(tool.program())));
    let is_file = |word: &str| {
        Path::new(word).canonicalize().is_ok_and(|path| file.canonicalize().is_ok_and(|file| file == path))
    };
    let makes_spirv = match like {
        Some(Kind::Dxc | Kind::Clang) => command.iter().any(|word| word == "-spirv"),
        Some(Kind::Slang) => command.iter().any(|word| word == "spirv" || word.ends_with(".spv")),
        _ => true,
    };
    let output = if makes_spirv { "{output}".to_owned() } else { scratch("case.out") };
    let mut words = command.to_vec();
    for (index, word) in command.iter().enumerate().skip(1) {
        match command[index - 1].as_str() {
            "-Fo" | "/Fo" | "-o" => words[index].clone_from(&output),
            flag if OTHER_OUTPUTS.contains(&flag) => words[index] = scratch(&format!("case.{}", &flag[1..])),
            _ if is_file(word) => words[index] = "{input}".into(),
            _ if word.starts_with("-Fo") && word != "-Fo" => words[index] = format!("-Fo{output}"),
            _ => {}
        }
    }
    if !words.iter().any(|word| word == "{input}") {
        return Err(JudgeError::Failed(format!("the command does not name `{}`", file.display())));
    }
    let takes_dxc_flags = matches!(like, Some(Kind::Dxc | Kind::Clang)) || words.iter().any(|word| word == "-spirv");
    if (like.is_some() || takes_dxc_flags) && !words.iter().any(|word| word.ends_with(&output)) {
        words.extend([if takes_dxc_flags { "-Fo" } else { "-o" }.to_owned(), output]);
    }
    let has_includes = std::fs::read(file).is_ok_and(|bytes| bytes.windows(7).any(|word| word == b"include"));
    if like.is_some() && has_includes {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        words.push(format!("-I{}", folder.display()));
    }
    let mut template = Template::new(&name, &words, like, None).map_err(JudgeError::Failed)?;
    template.promises_module = false;
    Ok(template)
}
