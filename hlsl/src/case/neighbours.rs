//! The inputs of the other three pixels of a pixel shader's quad.

use super::resolve::{Fallible, Resolver, fail};
use super::{Home, Line, Object};
use crate::options::Stage;
use crate::program::{BuiltIn, Interface};
use crate::types::Space;

impl Resolver<'_> {
    pub(super) fn set_neighbours(&mut self) -> Fallible<()> {
        let [across, down] = &self.header.gradients;
        let lines = self.match_lines(across, false)?.into_iter().zip(self.match_lines(down, false)?);
        for (index, (across, down)) in lines.enumerate() {
            self.objects[index].neighbours = self.neighbours(&self.objects[index], [across, down])?;
        }
        Ok(())
    }

    fn neighbours(&self, object: &Object, lines: [Option<&Line>; 2]) -> Fallible<Vec<Vec<u64>>> {
        let input = match object.home {
            Home::Global(id) if self.program.options.stage == Stage::Pixel => Some(&self.program.globals[id]),
            _ => None,
        };
        let interface = input.filter(|input| input.space == Space::Input).and_then(|input| input.interface);
        let scalar = self.program.types.innermost(object.ty).numeric().map(|(scalar, _)| scalar);
        let is_flat = matches!(interface, Some(Interface::Location { interpolation, .. }) if interpolation.is_flat);
        let Some(scalar) = scalar.filter(|scalar| scalar.is_float() && interface.is_some() && !is_flat) else {
            return match lines.into_iter().flatten().next() {
                Some(line) => fail(line.span, format!("`{}` is no interpolated input of a pixel shader", line.name)),
                None if interface == Some(Interface::BuiltIn(BuiltIn::HelperInvocation)) => Ok(vec![vec![1]; 3]),
                None => Ok(Vec::new()),
            };
        };
        let is_position = interface == Some(Interface::BuiltIn(BuiltIn::FragCoord));
        let mut steps = [Vec::new(), Vec::new()];
        for (axis, (step, line)) in steps.iter_mut().zip(lines).enumerate() {
            *step = match line {
                Some(line) => self.bits(object, line)?.into_iter().map(|bits| scalar.real(bits)).collect(),
                None if is_position => [vec![0.0; axis], vec![1.0]].concat(),
                None => Vec::new(),
            };
        }
        if steps.iter().all(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let moved = |steps: &[Vec<f64>]| {
            let distance = |at| steps.iter().filter_map(|step| step.get(at)).sum::<f64>();
            Vec::from_iter(
                object.initial.iter().enumerate().map(|(at, &bits)| scalar.nearest(scalar.real(bits) + distance(at))),
            )
        };
        Ok(vec![moved(&steps[..1]), moved(&steps[1..]), moved(&steps)])
    }
}
