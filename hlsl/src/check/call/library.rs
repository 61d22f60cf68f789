//! Types the calls of the functions and methods in the library's table.

use super::Call;
use super::meaning::Typed;
use crate::check::expr::{Cost, Term, common_scalar, common_shape};
use crate::check::{Checker, Result, error};
use crate::features::{Feature, FeatureSet};
use crate::library::{self, ClassId, Form, Instance, Numbers, Parameter, Shapes, Signature};
use crate::program::{Argument, Direction, Expr, ExprKind, Place, PlaceKind};
use crate::source::Span;
use crate::stage::Stage;
use crate::types::{Resource, Scalar, Shape, Space, Type};

/// The object of a method: its class, and what it holds.
type Owner = (ClassId, Type);

/// A signature that fits a call, with the types of its parameters and its result.
struct Fit {
    signature: &'static Signature,
    parameters: Vec<(Parameter, Type)>,
    result: Type,
    cost: Cost,
}

pub(super) fn has(name: &str, class: Option<ClassId>) -> bool {
    library::signatures_named(name).iter().any(|signature| signature.belongs_to(class))
}

impl Checker<'_> {
    fn owner(&self, resource: Resource) -> Owner {
        let element = match resource {
            Resource::Constant(id) => Type::Struct(id),
            Resource::Structured { element, .. } | Resource::Object { element, .. } => self.types[element],
            Resource::ByteAddress { .. } => Type::UINT,
            Resource::Image(image) => image.texel(),
        };
        (ClassId::of(resource), element)
    }

    pub(super) fn call_library(&mut self, object: Option<Term>, call: Call) -> Result<Expr> {
        let Call { name, arguments, span, .. } = call;
        let owner = match object.as_ref().map(Term::ty) {
            Some(Type::Resource(resource)) => Some(self.owner(resource)),
            _ => None,
        };
        let mut fits = Vec::new();
        for signature in library::signatures_named(name) {
            if signature.belongs_to(owner.map(|(class, _)| class)) {
                fits.extend(self.fit(signature, owner, &arguments)?);
            }
        }
        let Some(Fit { signature, parameters, result, .. }) = fits.into_iter().min_by_key(|fit| fit.cost) else {
            let types: Vec<String> = arguments.iter().map(|argument| self.types.name(argument.ty())).collect();
            return error(span, format!("no form of `{name}` takes ({})", types.join(", ")));
        };
        let texel = owner.and_then(|(_, element)| element.numeric()).filter(|_| !signature.has_scalar_of_call());
        // Shader model 6.7 samples integers too, but compares none.
        let lacks_texel = texel.is_some_and(|(scalar, _)| !signature.numbers.contains(scalar))
            && (self.options.model < 7 || name.contains("Cmp"));
        let lacks_stage = !self.options.stage.is_in_library() && !signature.stages.contains(self.options.stage);
        self.doubts_if(self.options.model < signature.since || lacks_texel || lacks_stage, span);
        if name == "SetMeshOutputCounts" {
            let most = self.mesh_counts.unwrap_or_default();
            self.mesh_counts = Some([0, 1].map(|at| most[at].max(self.evaluate_term(&arguments[at]).unwrap_or(0))));
        }
        let is_filtered = name.starts_with("Gather") || name.starts_with("Sample");
        self.doubts_if(is_filtered && texel.is_some_and(|(scalar, _)| scalar == Scalar::Bool), span);
        let has = |stage| signature.stages.contains(stage);
        self.needs_quads |= has(Stage::Pixel) && has(Stage::Mesh) && !has(Stage::Vertex) && !name.starts_with("Quad");
        let first = arguments.first().and_then(|term| self.operand(term));
        // DXC converts nothing to an unsigned integer for these.
        self.doubts_if(
            signature.numbers == Numbers::Unsigned && first.is_some_and(|it| !signature.numbers.contains(it.scalar)),
            span,
        );
        let is_of_wave = FeatureSet::of(&[signature.feature]).with_needs().contains(Feature::Wave);
        self.uses_if(is_of_wave && first.is_some_and(|it| matches!(it.shape, Shape::Matrix(..))), Feature::WaveMatrix);
        let has_several = first.is_some_and(|it| it.shape.components() > 1);
        self.uses_if(signature.name == "WaveActiveAllEqual" && has_several, Feature::WaveEquality);
        if signature.is_placed && signature.feature == Feature::OtherIntrinsic {
            // It acts on an input, which at most is handed on from call to call.
            let is_parameter = |place: &Place| matches!(place.root().kind, PlaceKind::Local(local) if local.index() < self.body.parameters);
            self.doubts_if(!matches!(arguments.first(), Some(Term::Place(place)) if is_parameter(place)), span);
        }
        self.uses_at(signature.feature, span);
        if self.options.stage.is_in_library() {
            self.require_stage(signature.stages, span, || format!("this stage has no `{name}`"));
        }
        self.body.facts.has_effects |= result == Type::Void;

        let mut checked = Vec::from_iter(object.map(|object| self.value(object)).transpose()?.map(Argument::Value));
        for (term, (parameter, ty)) in arguments.into_iter().zip(parameters) {
            let span = term.span();
            checked.push(match parameter.direction {
                Direction::In => Argument::Value(self.convert_whole(term, ty)?),
                _ => {
                    let form =
                        |ty: Type| ty.numeric().map(|(scalar, shape)| (scalar.bytes(), scalar == Scalar::Bool, shape));
                    self.doubts_if(form(term.ty()) != form(ty), span);
                    Argument::Place(self.target(term, span)?)
                }
            });
            let is_status = parameter.is_optional && parameter.direction == Direction::Out;
            if is_status {
                self.only_checks(Feature::Residency, span);
            }
            self.doubts_if(
                parameter.form == Form::Record && self.types.contains(ty, &|ty| matches!(ty, Type::Enum(..))),
                span,
            );
            let is_computed = matches!(checked.last(), Some(Argument::Value(it)) if !self.is_constant(it));
            self.doubts_if(parameter.is_constant && is_computed, span);
        }
        let call = Typed { name: signature.name, arguments: checked, ty: result, span };
        // What only some stages or shader models have is run where it is sure to mean something.
        if lacks_stage || lacks_texel || self.unrun.is_some() {
            Ok(self.unrun_call(call, signature.feature))
        } else {
            self.meaning(call, signature.feature)
        }
    }

    /// For an argument of the library's, or the index of a resource, where DXC seldom truncates.
    pub(in crate::check) fn convert_whole(&mut self, term: Term, ty: Type) -> Result<Expr> {
        let count = |ty: Type| ty.numeric().map(|(_, shape)| shape.components());
        self.doubts_if(count(term.ty()) > count(ty), term.span());
        self.convert(term, ty)
    }

    fn fit(&mut self, signature: &'static Signature, owner: Option<Owner>, terms: &[Term]) -> Result<Option<Fit>> {
        let mut parameters = signature.parameters(owner.map(|(class, _)| class));
        if terms.len() > parameters.len() || parameters.get(terms.len()).is_some_and(|next| !next.is_optional) {
            return Ok(None);
        }
        parameters.truncate(terms.len());
        let Some(instance) = self.instance(signature, owner, &parameters, terms) else { return Ok(None) };
        let mut type_of = |form: Form, given: Type| {
            Ok(match form {
                Form::Void => Some(Type::Void),
                Form::Number(..) => form.number(&instance).map(|(scalar, shape)| Type::Numeric(scalar, shape)),
                Form::Element => owner.map(|(_, element)| element),
                Form::Object(class) => {
                    Some(Type::Resource(Resource::Object { class, element: self.types.intern(Type::Void) }))
                }
                Form::Struct(name) => self.built_in_struct(name)?,
                Form::Record => matches!(given, Type::Struct(_)).then_some(given),
            })
        };
        let types = parameters.iter().zip(terms).map(|(parameter, term)| type_of(parameter.form, term.ty()));
        let types: Option<Vec<Type>> = types.collect::<Result<_>>()?;
        let (Some(types), Some(result)) = (types, type_of(signature.result, Type::Void)?) else { return Ok(None) };
        let parameters: Vec<_> = parameters.into_iter().zip(types).collect();
        let cost = parameters.iter().zip(terms).try_fold(Cost::default(), |total, ((parameter, ty), term)| {
            let is_input = parameter.direction == Direction::In;
            Some(total + if is_input { self.cost(term, *ty)? } else { self.type_cost(*ty, term.ty())? })
        });
        Ok(cost.map(|cost| Fit { signature, parameters, result, cost }))
    }

    /// `T` and `N` are those in which the arguments that have them meet.
    fn instance(
        &self,
        signature: &Signature,
        owner: Option<Owner>,
        parameters: &[Parameter],
        terms: &[Term],
    ) -> Option<Instance> {
        let operands = |test: fn(Form) -> bool| {
            let chosen = parameters.iter().zip(terms).filter(|(parameter, _)| test(parameter.form));
            chosen.map(|(_, term)| self.operand(term)).collect::<Option<Vec<_>>>()
        };
        let numbers = signature.numbers;
        let scalar = Some(common_scalar(&operands(Form::has_scalar_of_call)?)).filter(|&it| numbers.contains(it));
        let shapes = operands(Form::has_shape_of_call)?;
        let shape = shapes.iter().try_fold(Shape::Scalar, |shape, operand| common_shape(shape, operand.shape))?;
        let texel = owner.and_then(|(_, element)| element.numeric()).map_or(Scalar::F32, |(scalar, _)| scalar);
        (signature.shapes == Shapes::Any || !matches!(shape, Shape::Matrix(..))).then(|| Instance {
            class: owner.map(|(class, _)| class),
            texel,
            scalar: scalar.unwrap_or(numbers.default_scalar()),
            shape,
        })
    }

    /// `printf(format, ...)`.
    pub(super) fn print(&mut self, Call { arguments, span, .. }: Call) -> Result<Expr> {
        let string = self.string_type();
        let is_printable = |term: &Term| term.ty().numeric().is_some();
        if !arguments.split_first().is_some_and(|(format, rest)| format.ty() == string && rest.iter().all(is_printable))
        {
            return error(span, "`printf` takes a string, and then numbers");
        }
        self.only_checks(Feature::Printf, span);
        self.body.facts.has_effects = true;
        let arguments = arguments.into_iter().map(|term| self.value(term).map(Argument::Value));
        Ok(Expr { kind: ExprKind::Unrun(arguments.collect::<Result<_>>()?), ty: Type::Void, span })
    }

    /// `object[index]`, for a class of the library's.
    pub(in crate::check) fn index_object(&mut self, object: Term, index: Term, span: Span) -> Result<Term> {
        let Type::Resource(Resource::Object { class, element }) = object.ty() else { unreachable!("it is an object") };
        if class == ClassId::HEAP {
            let operands = vec![Argument::Value(self.convert(index, Type::UINT)?)];
            let ty = Type::Resource(Resource::Object { class: ClassId::HEAP_ENTRY, element });
            return Ok(Term::Value(Expr { kind: ExprKind::Unrun(operands), ty, span }));
        }
        let is_indexed =
            |image: &library::ImageShape| !matches!(image.dim, spirv::Dim::DimCube | spirv::Dim::DimSubpassData);
        let Some(image) = class.image.filter(is_indexed) else {
            return error(span, format!("{} cannot be indexed", self.quote(object.ty())));
        };
        let coordinate = Box::new(self.convert_whole(index, Type::vector_or_scalar(Scalar::U32, image.coordinates()))?);
        let kind = PlaceKind::Texel { image: Box::new(self.value(object)?), coordinate };
        Ok(Term::Place(Place { kind, ty: self.types[element], space: Space::Image, span }))
    }

    /// `object.mips[level][coordinate]`, or the same with `sample`.
    pub(in crate::check) fn index_twice(
        &mut self,
        object: Term,
        name: &str,
        indices: [Term; 2],
        span: Span,
    ) -> Result<Term> {
        let call = Call { name, template_values: Vec::new(), arguments: indices.into(), span };
        self.call_library(Some(object), call).map(Term::Value)
    }
}
