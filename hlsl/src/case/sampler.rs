//! The state of a sampler, and the words that a header gives it in.

use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct SamplerLine {
    /// Of a sampler, or of a texture that has one in it.
    pub name: String,
    pub sampler: Sampler,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub magnifies: Filter,
    pub minifies: Filter,
    pub between_levels: Filter,
    /// Along every axis.
    pub address: Address,
    /// For the methods that compare.
    pub comparison: Comparison,
    pub bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Clamp,
    Repeat,
    Mirror,
    /// Of transparent black.
    Border,
    MirrorOnce,
}

/// Which orderings of the reference and the texel give 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
}

const FILTERS: [(&str, Filter); 2] = [("nearest", Filter::Nearest), ("linear", Filter::Linear)];
pub const ADDRESSES: [(&str, Address); 5] = [
    ("clamp", Address::Clamp),
    ("repeat", Address::Repeat),
    ("mirror", Address::Mirror),
    ("border", Address::Border),
    ("mirror-once", Address::MirrorOnce),
];
/// The position of each has a bit for `less`, for `equal` and for `greater`.
pub const COMPARISONS: [&str; 8] =
    ["never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"];

impl Comparison {
    pub fn named(word: &str) -> Option<Comparison> {
        let bits = COMPARISONS.iter().position(|known| *known == word)?;
        Some(Comparison { less: bits & 1 != 0, equal: bits & 2 != 0, greater: bits & 4 != 0 })
    }

    /// As Vulkan numbers it.
    pub fn number(self) -> u8 {
        u8::from(self.less) | u8::from(self.equal) << 1 | u8::from(self.greater) << 2
    }
}

impl Default for Sampler {
    fn default() -> Sampler {
        Sampler {
            magnifies: Filter::Nearest,
            minifies: Filter::Nearest,
            between_levels: Filter::Nearest,
            address: Address::Clamp,
            comparison: Comparison { less: true, equal: false, greater: false },
            bias: 0.0,
            min_lod: 0.0,
            max_lod: 1000.0,
        }
    }
}

fn named<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|row| row.0 == word).map(|row| row.1)
}

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|row| row.1 == value).map_or("", |row| row.0)
}

impl Sampler {
    /// What a header may say of one.
    pub const WORDS: &str = "a filter (`nearest` or `linear`, perhaps after `mag`, `min` or `mip`), an address mode (`clamp`, \
        `repeat`, `mirror`, `border` or `mirror-once`), a comparison (such as `less-equal`), or a number after `bias`, \
        `min-lod` or `max-lod`";

    /// `None` if `word` says nothing of a sampler.
    pub fn apply(&mut self, word: &str) -> Option<()> {
        let (key, value) = word.split_once(char::is_whitespace).map_or((word, ""), |(key, value)| (key, value.trim()));
        let (filter, number) = (named(&FILTERS, value), value.parse().ok().filter(|number: &f32| number.is_finite()));
        match key {
            "mag" => self.magnifies = filter?,
            "min" => self.minifies = filter?,
            "mip" => self.between_levels = filter?,
            "bias" => self.bias = number?,
            "min-lod" => self.min_lod = number?,
            "max-lod" => self.max_lod = number?,
            _ if let Some(all) = named(&FILTERS, word) => {
                (self.magnifies, self.minifies, self.between_levels) = (all, all, all)
            }
            _ if let Some(address) = named(&ADDRESSES, word) => self.address = address,
            _ => self.comparison = Comparison::named(word)?,
        }
        Some(())
    }

    /// Those that turn the default into this.
    pub fn words(&self) -> Vec<String> {
        let usual = Sampler::default();
        let filters = [("mag", self.magnifies), ("min", self.minifies), ("mip", self.between_levels)];
        let mut words =
            Vec::from_iter(filters.iter().filter(|it| it.1 == Filter::Linear).map(|it| format!("{} linear", it.0)));
        if words.len() == filters.len() {
            words = vec!["linear".into()];
        }
        words.extend((self.address != usual.address).then(|| name_of(&ADDRESSES, self.address).into()));
        let comparison = COMPARISONS[usize::from(self.comparison.number())];
        words.extend((self.comparison != usual.comparison).then(|| comparison.into()));
        let numbers = [
            ("bias", self.bias, usual.bias),
            ("min-lod", self.min_lod, usual.min_lod),
            ("max-lod", self.max_lod, usual.max_lod),
        ];
        words.extend(numbers.iter().filter(|it| it.1 != it.2).map(|(key, number, _)| format!("{key} {number}")));
        words
    }
}
