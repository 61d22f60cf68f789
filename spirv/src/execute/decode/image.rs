//! Decodes image instructions.

use rspirv::spirv::{Dim, ImageOperands, Op};

use super::{Decoded, Decoder, unsupported};
use crate::execute::cell::{Lane, Widths, strict};
use crate::execute::code::{Filtering, Lookup, Operation, Register, Source, Texel};
use crate::execute::integer;
use crate::module::{Id, Image, Instruction, Numeric, Type};

/// An instruction's image operands.
#[derive(Default)]
struct Operands {
    bias: Option<Id>,
    level: Option<Id>,
    gradients: Option<[Id; 2]>,
    offset: Option<Id>,
    sample: Option<Id>,
    least: Option<Id>,
}

fn operands(words: &[u32]) -> Decoded<Operands> {
    let mask = ImageOperands::from_bits_truncate(words.first().copied().unwrap_or(0));
    if mask.intersects(ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS) {
        return unsupported("an offset for each texel of a gather");
    }
    let mut ids = words.iter().skip(1).copied();
    let mut take = |bits| mask.intersects(bits).then(|| ids.next().unwrap_or(0));
    Ok(Operands {
        bias: take(ImageOperands::BIAS),
        level: take(ImageOperands::LOD),
        gradients: take(ImageOperands::GRAD).zip(take(ImageOperands::GRAD)).map(Into::into),
        offset: take(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET),
        sample: take(ImageOperands::SAMPLE),
        least: take(ImageOperands::MIN_LOD),
    })
}

impl Decoder<'_> {
    pub(super) fn image_instruction(&mut self, instruction: Instruction) -> Decoded {
        let image = self.operand(instruction.arg(0), 1)?;
        let (to, count) = match instruction.op {
            // The lower half of a handle numbers the sampler's binding, unless the image's own has one.
            Op::SampledImage => {
                let sources = [image, self.operand(instruction.arg(1), 1)?].map(Source::scalar);
                let join: Lane = |c, _| strict(c, |image, sampler, _| Some(image | sampler >> 32));
                (self.lanes(join, Widths::all(64), 1, &sources)?, 1)
            }
            Op::Image => {
                let part: Lane = |c, _| strict(c, |handle, _, _| Some(handle >> 32 << 32));
                (self.lanes(part, Widths::all(64), 1, &[Source::scalar(image)])?, 1)
            }
            Op::ImageQueryLevels | Op::ImageQuerySamples => {
                let (shape, to) = (self.image(instruction.arg_type(0))?, self.allocate(1)?);
                self.emit(Operation::ImageLevels { to, image, shape });
                (to, 1)
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let (shape, count) = (self.image(instruction.arg_type(0))?, self.numeric(instruction.ty)?.count);
                let level = instruction.args.get(1).map_or(Ok(0), |&id| self.operand(id, 1))?;
                let to = self.allocate(count.into())?;
                self.emit(Operation::ImageSize { to, count, image, shape, level });
                (to, count)
            }
            Op::ImageWrite => {
                let (from, value) = self.numbers(instruction.arg(2))?;
                let texel =
                    self.texel(instruction, instruction.arg_type(0), value, operands(instruction.args_from(3))?)?;
                self.emit(Operation::ImageWrite { from, count: value.count, texel });
                return Ok(());
            }
            Op::ImageTexelPointer => {
                let pointee = |ty| self.module.pointer(ty).map_or(0, |pointer| pointer.1);
                let (image, value) = (pointee(instruction.arg_type(0)), self.numeric(pointee(instruction.ty))?);
                let sample = Operands { sample: Some(instruction.arg(2)), ..Operands::default() };
                let (texel, to) = (self.texel(instruction, image, value, sample)?, self.allocate(1)?);
                self.emit(Operation::TexelPointer { to, texel });
                (to, 1)
            }
            Op::ImageRead | Op::ImageFetch => {
                let value = self.numeric(instruction.ty)?;
                let texel =
                    self.texel(instruction, instruction.arg_type(0), value, operands(instruction.args_from(2))?)?;
                let to = self.allocate(value.count.into())?;
                self.emit(Operation::ImageRead { to, count: value.count, texel });
                (to, value.count)
            }
            _ => self.lookup(instruction, image)?,
        };
        self.define_registers(instruction, to, count)
    }

    fn image(&self, ty: Id) -> Decoded<Image> {
        let ty = if let Type::SampledImage { image } = self.module.ty(ty) { image } else { ty };
        match self.module.ty(ty) {
            Type::Image(image) if image.coordinates() > 3 => unsupported("arrays of 3D images"),
            Type::Image(Image { dim: dim @ (Dim::DimRect | Dim::DimTileImageDataEXT), .. }) => {
                unsupported(format!("{dim:?} images"))
            }
            Type::Image(image) => Ok(image),
            _ => self.malformed("an image is needed"),
        }
    }

    /// The texel that an instruction's first two operands and its image operands name.
    fn texel(&mut self, instruction: Instruction, image: Id, value: Numeric, options: Operands) -> Decoded<Box<Texel>> {
        let shape = self.image(image)?;
        let (mut coordinate, numeric) = self.numbers(instruction.arg(1))?;
        self.expect(numeric.count >= shape.coordinates(), "the coordinate has too few components")?;
        let level: Register = options.level.or(options.sample).map_or(Ok(0), |id| self.operand(id, 1))?;
        if let Some(offset) = options.offset {
            let offset = self.value(offset)?;
            self.expect(offset.count <= numeric.count, "the offset has too many components")?;
            let moved = self.allocate(numeric.count.into())?;
            self.copy(moved, coordinate, numeric.count);
            let sources = [Source::dense(coordinate), Source::dense(offset.first)];
            self.lanes_into(moved, integer::ADD, Widths::all(numeric.width), offset.count, &sources);
            coordinate = moved;
        }
        let image = self.operand(instruction.arg(0), 1)?;
        let (class, width, coordinate_width) = (value.class, value.width, numeric.width);
        Ok(Box::new(Texel { image, shape, coordinate, coordinate_width, level, class, width }))
    }

    /// An operand of at least `count` 32-bit components.
    fn words(&mut self, id: Id, count: u32) -> Decoded<Register> {
        let (first, numeric) = self.numbers(id)?;
        self.expect(numeric.count >= count, "an operand has too few components")?;
        if numeric.width == 32 { Ok(first) } else { unsupported("sampling with other than 32-bit operands") }
    }

    fn lookup(&mut self, instruction: Instruction, image: Register) -> Decoded<(Register, u32)> {
        use Op::*;
        let (op, shape) = (instruction.op, self.image(instruction.arg_type(0))?);
        self.expect(shape.shrinking() > 0, "such an image cannot be sampled")?;
        let compares = matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather);
        let options = operands(instruction.args_from(2 + usize::from(compares || op == ImageGather)))?;
        let directions = shape.directions();
        let coordinates = directions + u32::from(shape.arrayed && op != ImageQueryLod);
        let coordinate = self.words(instruction.arg(1), coordinates)?;
        let gradients = match options.gradients {
            Some([across, down]) => Some([self.words(across, directions)?, self.words(down, directions)?]),
            None if super::group::is_collective(op) => {
                let value = (coordinate, Numeric { count: directions, ..self.numeric(instruction.arg_type(1))? });
                Some([self.derivative(value, 1, false)?, self.derivative(value, 2, false)?])
            }
            None => None,
        };
        let filtering = match op {
            ImageGather => Filtering::Gather(self.words(instruction.arg(2), 1)?),
            ImageDrefGather => Filtering::Gather(0),
            ImageQueryLod => Filtering::Detail,
            _ => Filtering::Sample,
        };
        let result = self.numeric(instruction.ty)?;
        let to = self.allocate(result.count.into())?;
        let mut optional = |id: Option<Id>, count| id.map(|id| self.words(id, count)).transpose();
        let lookup = Lookup {
            reference: optional(compares.then(|| instruction.arg(2)), 1)?,
            bias: optional(options.bias, 1)?,
            level: optional(options.level, 1)?,
            least: optional(options.least, 1)?,
            offset: optional(options.offset, shape.shrinking() as u32)?,
            to,
            result,
            image,
            shape,
            filtering,
            coordinate,
            coordinates,
            gradients,
        };
        self.emit(Operation::Lookup(Box::new(lookup)));
        Ok((to, result.count))
    }
}
