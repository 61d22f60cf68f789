//! The methods of textures, as one operation with options.

/// Its operands are those of [`TextureOperands`] that it has, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureOp {
    pub action: TextureAction,
    /// Off for an action that needs none, and for a texture that has a sampler in it.
    pub has_sampler: bool,
    pub compares: bool,
    pub has_offset: bool,
    pub has_clamp: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureAction {
    /// One texel, at `int` coordinates, of the level or sample that an `int` names. An image that has neither takes 0.
    Fetch,
    Sample(Lod),
    /// This component of four texels.
    Gather(u8),
    /// The coordinate has no layer.
    LevelOfDetail {
        is_clamped: bool,
    },
    /// The sides and layers of the level that a `uint` names, as `uint`s.
    Size,
    /// How many levels or samples there are, as a `uint`.
    Levels,
}

/// Where the level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lod {
    Derived,
    Biased,
    Given,
    Gradients,
}

#[derive(Clone, Copy, Debug)]
pub struct TextureOperands<T> {
    pub image: T,
    pub sampler: Option<T>,
    pub coordinate: Option<T>,
    /// What each texel is compared with.
    pub reference: Option<T>,
    /// The level, the sample or the bias.
    pub level: Option<T>,
    pub gradients: Option<[T; 2]>,
    pub offset: Option<T>,
    /// The least level of detail.
    pub clamp: Option<T>,
}

impl TextureOp {
    pub fn plain(action: TextureAction) -> TextureOp {
        TextureOp { action, has_sampler: false, compares: false, has_offset: false, has_clamp: false }
    }

    pub fn takes_derivatives(self) -> bool {
        matches!(self.action, TextureAction::Sample(Lod::Derived | Lod::Biased) | TextureAction::LevelOfDetail { .. })
    }

    /// Names each of its `operands`.
    pub fn operands<T>(self, operands: impl IntoIterator<Item = T>) -> TextureOperands<T> {
        use TextureAction::*;
        let mut operands = operands.into_iter();
        let mut take = |is_there: bool| is_there.then(|| operands.next()).flatten();
        let has_gradients = self.action == Sample(Lod::Gradients);
        TextureOperands {
            image: take(true).expect("the image comes first"),
            sampler: take(self.has_sampler),
            coordinate: take(!matches!(self.action, Size | Levels)),
            reference: take(self.compares),
            level: take(matches!(self.action, Fetch | Size | Sample(Lod::Biased | Lod::Given))),
            gradients: take(has_gradients).zip(take(has_gradients)).map(Into::into),
            offset: take(self.has_offset),
            clamp: take(self.has_clamp),
        }
    }
}
