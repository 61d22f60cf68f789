//! How large cases are, and how they change with their bytes.

use std::collections::HashSet;

use hlslsmith_generator::{Config, INPUT_BYTES};
use hlslsmith_hlsl::features::Profile;

use crate::{bytes, text, text_from};

fn median(mut numbers: Vec<usize>) -> usize {
    numbers.sort_unstable();
    numbers[numbers.len() / 2]
}

#[test]
fn the_median_shader_has_60_to_200_lines() {
    for profile in Profile::ALL {
        let lines = |seed| text(seed, &Config::of_profile(profile)).lines().filter(|it| !it.starts_with("//")).count();
        let median = median((0..200).map(lines).collect());
        println!("{}: {median} lines", profile.name());
        assert!((60..=200).contains(&median), "{}: {median}", profile.name());
    }
}

#[test]
fn the_same_bytes_give_the_same_case_and_others_another() {
    let texts = || (0..100).map(|seed| text(seed, &Config::default())).collect::<Vec<_>>();
    assert_eq!(texts(), texts());
    assert_eq!(texts().into_iter().collect::<HashSet<_>>().len(), 100);
}

#[test]
fn a_changed_byte_changes_few_lines() {
    let changed_percent = |seed: u64| {
        let mut bytes = bytes(seed);
        let before = text_from(&bytes, &Config::default());
        bytes[seed as usize * 37 % INPUT_BYTES] ^= 0x95;
        let (after, known): (String, HashSet<&str>) = (text_from(&bytes, &Config::default()), before.lines().collect());
        let changed = after.lines().filter(|line| !known.contains(line)).count();
        (after != before).then(|| 100 * changed / after.lines().count())
    };
    let changes: Vec<usize> = (0..1000).filter_map(changed_percent).collect();
    let (count, median) = (changes.len(), median(changes));
    println!("{count} of 1000 changed bytes changed the case, by a median of {median}% of its lines");
    assert!(count >= 150 && median <= 25, "{count} changes, with a median of {median}%");
}
