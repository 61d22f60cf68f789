//! Decodes the image instructions that need no sampler.

use rspirv::spirv::{Dim, ImageOperands, Op};

use super::{Decoded, Decoder, unsupported};
use crate::execute::cell::{Cell, Widths};
use crate::execute::code::{Operation, Register, Source, Texel};
use crate::execute::integer;
use crate::module::{Id, Image, Instruction, Numeric, Type};

impl Decoder<'_> {
    pub(super) fn image_instruction(&mut self, instruction: Instruction) -> Decoded {
        let handle = self.value(instruction.arg(0))?;
        self.expect(handle.count == 1, "an image is needed")?;
        let (to, count) = match instruction.op {
            Op::Image | Op::SampledImage => return self.define(instruction, handle),
            Op::ImageQueryLevels => (self.allocate_constant(Cell::new(1))?.first, 1),
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let count = self.image(instruction.arg_type(0))?.coordinates();
                if instruction.op == Op::ImageQuerySizeLod && self.constant_value(instruction.arg(1)) != Some(0) {
                    return unsupported("levels of detail");
                }
                let to = self.allocate(count.into())?;
                self.emit(Operation::ImageSize { to, count, image: handle.first });
                (to, count)
            }
            Op::ImageWrite => {
                let (from, value) = self.numbers(instruction.arg(2))?;
                let texel = self.texel(instruction, instruction.arg_type(0), value, instruction.args_from(3))?;
                self.emit(Operation::ImageWrite { from, count: value.count, texel });
                return Ok(());
            }
            Op::ImageTexelPointer => {
                let pointee = |ty| self.module.pointer(ty).map_or(0, |pointer| pointer.1);
                let (image, value) = (pointee(instruction.arg_type(0)), self.numeric(pointee(instruction.ty))?);
                let (texel, to) = (self.texel(instruction, image, value, &[])?, self.allocate(1)?);
                self.emit(Operation::TexelPointer { to, texel });
                (to, 1)
            }
            _ => {
                let value = self.numeric(instruction.ty)?;
                let texel = self.texel(instruction, instruction.arg_type(0), value, instruction.args_from(2))?;
                let to = self.allocate(value.count.into())?;
                self.emit(Operation::ImageRead { to, count: value.count, texel });
                (to, value.count)
            }
        };
        self.define_registers(instruction, to, count)
    }

    fn image(&self, ty: Id) -> Decoded<Image> {
        match self.module.ty(ty) {
            Type::Image(image) if image.multisampled => unsupported("multisampled images"),
            Type::Image(image) if image.coordinates() > 3 => unsupported("arrays of 3D images"),
            Type::Image(image @ Image { dim: Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimBuffer, .. }) => Ok(image),
            Type::Image(image) => unsupported(format!("{:?} images", image.dim)),
            _ => self.malformed("an image is needed"),
        }
    }

    /// The texel that an instruction's first two operands and its image operands name.
    fn texel(&mut self, instruction: Instruction, image: Id, value: Numeric, options: &[u32]) -> Decoded<Texel> {
        let coordinates = self.image(image)?.coordinates();
        let (mut coordinate, numeric) = self.numbers(instruction.arg(1))?;
        self.expect(numeric.count >= coordinates, "the coordinate has too few components")?;
        let mask = ImageOperands::from_bits_truncate(options.first().copied().unwrap_or(0));
        let mut operands = options.iter().skip(1).copied();
        let mut operand = |bits| mask.intersects(bits).then(|| operands.next().unwrap_or(0));
        let unknown = ImageOperands::BIAS | ImageOperands::GRAD | ImageOperands::CONST_OFFSETS | ImageOperands::SAMPLE;
        if mask.intersects(unknown) {
            return unsupported("this image operand");
        }
        let level: Register = operand(ImageOperands::LOD).map_or(Ok(0), |id| self.operand(id, 1))?;
        if let Some(offset) = operand(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET) {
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
        Ok(Texel { image, coordinate, coordinates, coordinate_width, level, class, width })
    }
}
