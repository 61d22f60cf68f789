//! The part of the stand-in that is built with SanitizerCoverage. It has one bug, behind six conditions.
//!
//! Its edges depend on the shader alone. With the rest instrumented too, one seed does not always give one campaign.

#[inline(never)]
pub fn lower(source: &str) {
    let has = |word: &str| source.split(|c: char| !c.is_alphanumeric()).any(|other| other == word);
    if has("trigger") && has("inout") && has("template") && has("typedef") && has("bool") && has("struct") {
        eprintln!("dxc: Deep.cpp:9: void lowerDeep(): Assertion `isShallow' failed.");
        std::process::abort();
    }
}
