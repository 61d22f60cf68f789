//! What the header gives the objects of a tame case: texels, samplers and counters.

use hlslsmith_hlsl::case::sampler::{ADDRESSES, COMPARISONS, Comparison, Filter};
use hlslsmith_hlsl::case::{Grid, Line, Sampler, SamplerLine, Value};
use hlslsmith_hlsl::library::{Binding, ClassId};
use spirv::Dim;

use super::tame::COUNTED;
use crate::state::Generator;
use crate::types::Ty;

impl Generator {
    /// `element` is the position in an array of them.
    pub(super) fn give_object(&mut self, (stem, element): (&str, Option<u32>), class: ClassId, ty: Option<&Ty>) {
        let subscript = element.map(|at| format!("[{at}]")).unwrap_or_default();
        let name = format!("{stem}{subscript}");
        if matches!(class.binding, Some(Binding::Sampler | Binding::CombinedImage)) {
            let (sampler, span) = (self.draw_sampler(), Default::default());
            self.module.header.samplers.push(SamplerLine { name: name.clone(), sampler, span });
        }
        match (class.image, ty) {
            (Some(shape), Some(Ty::Num(texel))) => {
                let mut grid = Grid { shape, sides: [1; 3], levels: if class.is_writable { 1 } else { 2 } };
                let (rank, side) = (grid.spatial_rank(), if shape.is_cube() { 2 } else { 4 });
                grid.sides[..rank].fill(side);
                grid.sides
                    .iter_mut()
                    .skip(rank)
                    .take(1)
                    .for_each(|layers| *layers = if shape.is_cube() { 6 } else { 1 } << u32::from(shape.is_arrayed));
                if shape.dim == Dim::DimSubpassData {
                    (grid.sides, grid.levels) = ([1; 3], if shape.is_multisampled { 2 } else { 1 });
                }
                let draw = |g: &mut Self| match texel.scalar.is_float() {
                    true => Value::Float(f64::from(g.dice.below(17)) / 16.0),
                    false => Value::Integer(g.dice.below(100).into()),
                };
                let values =
                    (0..grid.start_of(grid.levels) * texel.shape.components() as usize).map(|_| draw(self)).collect();
                let size = grid.numbers().into_iter().map(|number| Value::Integer(number.into())).collect();
                self.module.header.sizes.push(Line::new(&name, size));
                self.module.header.inputs.push(Line::new(name, values));
            }
            (None, Some(ty)) => {
                self.give(&name, vec![ty; 2 * COUNTED as usize]);
                self.module
                    .header
                    .inputs
                    .push(Line::new(format!("{stem}.counter{subscript}"), vec![Value::Integer(COUNTED.into())]));
            }
            _ => {}
        }
    }

    fn draw_sampler(&mut self) -> Sampler {
        let [magnifies, other, between_levels] = [(); 3].map(|()| self.dice.pick(&[Filter::Nearest, Filter::Linear]));
        Sampler {
            magnifies,
            minifies: if self.dice.chance(25) { other } else { magnifies },
            between_levels,
            address: self.dice.pick(&ADDRESSES).1,
            comparison: Comparison::named(self.dice.pick(&COMPARISONS[1..7])).expect("it is one of them"),
            bias: self.dice.pick(&[0.0, 0.0, 0.0, 0.5]),
            min_lod: self.dice.pick(&[0.0, 0.0, 0.0, 1.0]),
            ..Sampler::default()
        }
    }
}
