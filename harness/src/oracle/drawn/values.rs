//! The numbers and samplers of one set of made-up inputs.

use fastrand::Rng;
use hlslsmith_hlsl::case::sampler::{ADDRESSES, Comparison, Filter};
use hlslsmith_hlsl::case::{Case, Extent, Header, Home, Line, Object, Sampler, SamplerLine, Value};
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::program::{BuiltIn, Interface, Source};
use hlslsmith_hlsl::types::{Resource, Scalar};

/// The ranges that sets take in turn: of floats in thousandths, and of integers. Most real shaders need positive floats
/// and small indices to be defined at all.
const STYLES: [([i32; 2], [i32; 2]); 6] = [
    ([50, 1000], [0, 2]),
    ([-1000, 1000], [0, 3]),
    ([100, 4000], [1, 8]),
    ([50, 1000], [0, 1]),
    ([-4000, 8000], [-4, 70]),
    ([20, 300], [1, 4]),
];
/// The commonest first.
const WAVE_SIZES_IN_TURN: [u32; 6] = [32, 8, 64, 4, 16, 128];
const OF_WAVES: FeatureSet = FeatureSet::of(&[Feature::Wave, Feature::WavePartition, Feature::WaveMatrix]);

/// Set 0 is all zeros.
#[derive(Clone, Copy)]
pub(super) struct Set(pub u32);

impl Set {
    fn turn<T: Copy, const N: usize>(self, choices: [T; N]) -> T {
        choices[self.0.saturating_sub(1) as usize % N]
    }

    /// What each object gets depends on no other, so it stays the same as others grow.
    fn rng(self, name: &str) -> Rng {
        Rng::with_seed(name.bytes().fold(self.0.into(), |seed, byte| Rng::with_seed(seed ^ u64::from(byte)).u64(..)))
    }

    /// The lines that no object's size bears on. `case` has no inputs yet.
    pub fn settings(self, case: &Case) -> Header {
        let (program, mut header) = (&case.program, Header { allows_undefined: true, ..case.header.clone() });
        if self.0 == 0 {
            return header;
        }
        let has_waves = !program.features.intersection(OF_WAVES).is_empty();
        header.wave = (has_waves && program.entry.wave_size.is_none()).then(|| self.turn(WAVE_SIZES_IN_TURN));
        header.dispatch =
            (program.options.stage == Stage::Compute && self.turn([false, false, true])).then_some([2, 1, 1]);
        for (at, constant) in program.specialized.iter().enumerate().filter(|_| self.turn([false, true])) {
            let value = self.number(constant.scalar, &mut self.rng(&constant.name));
            let is_first = program.specialized[..at].iter().all(|earlier| earlier.id != constant.id);
            header.constants.extend(is_first.then(|| Line::new(&constant.name, vec![value])));
        }
        // The level of detail is known only roughly, so most sets have one level.
        for object in case.objects.iter().filter(|_| self.turn([false, false, false, true])) {
            if let (Extent::Texels(mut grid), Home::Descriptor(id, _)) = (object.extent, object.home)
                && program.types.texture(program.descriptors[id].resource).is_some_and(|texture| texture.has_levels())
            {
                grid.levels = grid.most_levels();
                header.sizes.push(super::size_line(&object.name, grid.numbers()));
            }
        }
        header
    }

    /// `case` has the sizes and the settings.
    pub fn fill(self, case: &Case) -> Header {
        let mut header = case.header.clone();
        for object in case.objects.iter().filter(|_| self.0 > 0) {
            let rng = &mut self.rng(&object.name);
            let (name, span) = (object.name.clone(), Default::default());
            header.samplers.extend(object.sampler.map(|_| SamplerLine { name, sampler: sampler(rng), span }));
            let values = self.values(case, object, rng);
            header.inputs.retain(|line| line.name != object.name || values.is_empty());
            if is_interpolated(case, object)
                && (case.program.entry.takes_derivatives || case.program.features.contains(Feature::Quad))
            {
                for lines in &mut header.gradients {
                    lines.push(Line::new(&object.name, values.iter().map(|_| thousandths(rng, [-60, 60])).collect()));
                }
            }
            header.inputs.extend((!values.is_empty()).then(|| Line::new(&object.name, values)));
        }
        header
    }

    fn number(self, scalar: Scalar, rng: &mut Rng) -> Value {
        let (floats, [least, most]) = self.turn(STYLES);
        match scalar {
            Scalar::Bool => Value::Integer(rng.bool().into()),
            _ if scalar.is_float() => thousandths(rng, floats),
            _ => Value::Integer(rng.i32(if scalar.is_signed() { least } else { least.max(0) }..=most).into()),
        }
    }

    fn values(self, case: &Case, object: &Object, rng: &mut Rng) -> Vec<Value> {
        let program = &case.program;
        let (mut is_texture, mut holds_floats) = (false, false);
        match object.home {
            Home::Global(_) if object.writable => return Vec::new(),
            Home::Global(id) if let Some(Interface::BuiltIn(builtin)) = program.globals[id].interface => {
                match builtin {
                    BuiltIn::HelperInvocation => return Vec::new(),
                    BuiltIn::FragCoord => {
                        let [x, y] = [(); 2].map(|()| Value::Float(f64::from(2 * rng.u8(..2)) + 0.5));
                        return vec![x, y, thousandths(rng, [0, 1000]), thousandths(rng, [100, 2000])];
                    }
                    _ => {}
                }
            }
            Home::Descriptor(id, _) if matches!(program.descriptors[id].source, Source::Counter(_)) => {
                return vec![Value::Integer(self.turn([0, program.entry.threads.iter().product::<u32>() * 2]).into())];
            }
            Home::Descriptor(id, _) => {
                is_texture = program.types.texture(program.descriptors[id].resource).is_some();
                holds_floats = matches!(program.descriptors[id].resource, Resource::ByteAddress { .. }) && rng.bool();
            }
            _ => {}
        }
        let scalars = object.stored(&program.types).take(object.initial.len());
        let draw = |scalar: Scalar| match scalar.is_float() && is_texture {
            true => thousandths(rng, [0, 1000]),
            false => self.number(if holds_floats { Scalar::F32 } else { scalar }, rng),
        };
        scalars.map(|stored| stored.scalar).map(draw).collect()
    }
}

fn thousandths(rng: &mut Rng, [least, most]: [i32; 2]) -> Value {
    Value::Float(f64::from(rng.i32(least..=most)) / 1000.0)
}

fn is_interpolated(case: &Case, object: &Object) -> bool {
    let Home::Global(id) = object.home else { return false };
    let is_float = case.program.types.innermost(object.ty).numeric().is_some_and(|(scalar, _)| scalar.is_float());
    let is_smooth = matches!(case.program.globals[id].interface, Some(Interface::Location { interpolation, .. }) if !interpolation.is_flat);
    case.program.options.stage == Stage::Pixel && !object.writable && is_float && is_smooth
}

fn sampler(rng: &mut Rng) -> Sampler {
    let (filter, less) = (if rng.bool() { Filter::Linear } else { Filter::Nearest }, rng.bool());
    Sampler {
        magnifies: filter,
        minifies: filter,
        between_levels: filter,
        address: ADDRESSES[rng.usize(..3)].1,
        comparison: Comparison { less, equal: false, greater: !less },
        ..Sampler::default()
    }
}
