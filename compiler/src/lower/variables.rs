//! The variables that stand for locals, globals and descriptors. Each is made on first use.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::layout::{Layout, Memory};
use hlslsmith_hlsl::program::{Count, DescriptorId, FunctionId, GlobalId, LocalId, Source};
use hlslsmith_hlsl::types::{Resource, Scalar, Space, Type};
use rspirv::spirv::StorageClass;

use super::Lowerer;
use crate::ir::{Access, Member, Role, Ty, TyId, Variable, VariableId};

/// Names a variable in terms of the program, and so alike in every round of lowering. All instances of a function
/// share its locals, which keeps the number of instances of the methods called on them from multiplying.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Home {
    Local(FunctionId, LocalId),
    /// The home of a value, by the address of its expression in the program.
    Temporary(usize, Type),
    Global(GlobalId),
    /// For a byte-address buffer, seen as an array of this scalar; `U32` for every other resource.
    Descriptor(DescriptorId, Scalar),
}

/// The layout that a logical pointer into `space` implies.
pub(super) fn memory_of(space: Space) -> Option<Memory> {
    match space {
        Space::Uniform => Some(Memory::Constant),
        Space::StorageBuffer | Space::PushConstant => Some(Memory::Storage),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn variable(&mut self, home: Home) -> VariableId {
        if let Some(&known) = self.variables.get(&home) {
            return known;
        }
        let variable = match home {
            Home::Local(function, local) => {
                let local = &self.program.functions[function].locals[local];
                let ty = self.plain(local.ty);
                self.module.new_local(&local.name, ty)
            }
            Home::Temporary(_, ty) => {
                let ty = self.plain(ty);
                self.module.new_local("", ty)
            }
            Home::Global(id) => self.global(id),
            Home::Descriptor(id, view) => self.descriptor(id, view),
        };
        self.variables.insert(home, variable);
        variable
    }

    pub(super) fn access(&mut self, home: Home) -> Access {
        let variable = self.variable(home);
        self.module.whole(variable)
    }

    /// Makes the current function an owner of a Function variable.
    pub(super) fn own(&mut self, home: Home) -> Access {
        let variable = self.variable(home);
        self.frame.owned.push(variable);
        self.module.whole(variable)
    }

    /// Stage inputs and outputs are part of the module whether or not it uses them.
    pub(super) fn declare_interface(&mut self) {
        for (id, _) in self.program.globals.iter().filter(|(_, global)| global.interface.is_some()) {
            self.variable(Home::Global(id));
        }
    }

    /// Zeroes the statics that no initialiser can, since they hold device addresses.
    pub(super) fn zero_statics(&mut self) {
        for (id, global) in self.program.globals.iter().filter(|(_, global)| global.space == Space::Private) {
            let ty = self.plain(global.ty);
            if self.module.types.contents(ty).lacks_null && !matches!(global.ty, Type::Spirv(_)) {
                let zero = self.module.uint(0);
                let (value, variable) = (self.splat(zero, global.ty), self.access(Home::Global(id)));
                self.write(variable, value);
            }
        }
    }

    fn global(&mut self, id: GlobalId) -> VariableId {
        let global = &self.program.globals[id];
        let ty = match memory_of(global.space) {
            Some(memory) => self.block_type(global.ty, memory),
            None => self.plain(global.ty),
        };
        let starts_as_null = global.space == Space::Private && !self.module.types.contents(ty).lacks_null;
        let variable = Variable {
            name: global.name.clone(),
            class: global.space.storage_class(),
            ty,
            initializer: starts_as_null.then(|| self.module.null(ty)),
            role: global.interface.map_or(Role::Internal, Role::Interface),
            decorations: global.decorations.clone(),
        };
        self.module.variables.push(variable)
    }

    fn descriptor(&mut self, id: DescriptorId, view: Scalar) -> VariableId {
        let descriptor = &self.program.descriptors[id];
        let one = match self.program.types.texture(descriptor.resource) {
            Some(texture) => self.image_type(texture, descriptor.format),
            None => self.resource_type(descriptor.resource, view),
        };
        let ty = match descriptor.count {
            Count::One => one,
            Count::Array(length) => self.module.types.array(one, Some(length), None),
            Count::Unbounded => self.module.types.array(one, None, None),
        };
        let class = match descriptor.resource.as_stored() {
            Resource::Constant(_) => StorageClass::Uniform,
            Resource::Structured { .. } | Resource::ByteAddress { .. } => StorageClass::StorageBuffer,
            Resource::Image(_) | Resource::Object { .. } => StorageClass::UniformConstant,
        };
        // As DXC names them, since an application can find these only by name.
        let name = match descriptor.source {
            Source::Declaration => descriptor.name.clone(),
            Source::Counter(buffer) => format!("counter.var.{}", self.program.descriptors[buffer].name),
            Source::Heap(heap) => heap.into(),
        };
        let decorations = descriptor.decorations.clone();
        let role = Role::Descriptor(id);
        self.module.variables.push(Variable { name, class, ty, initializer: None, role, decorations })
    }

    pub(super) fn resource_type(&mut self, resource: Resource, view: Scalar) -> TyId {
        let (element, stride, writable) = match resource.as_stored() {
            Resource::Constant(id) => return self.block_type(Type::Struct(id), Memory::Constant),
            _ if let Some(texture) = self.program.types.texture(resource) => return self.image_type(texture, None),
            Resource::Image(_) | Resource::Object { .. } => {
                if !resource.is_sampler() {
                    self.fail(Code::Unsupported, "such an object cannot be compiled");
                }
                return self.module.types.intern(Ty::Sampler);
            }
            Resource::Structured { element, writable } => {
                let element = self.program.types[element];
                let (layout, stride) = Layout::of_element(&self.program.types, element, &self.program.options);
                // An empty struct has no size, but a stride may not be zero.
                (self.laid_out(element, &layout, stride), stride.max(1), writable)
            }
            Resource::ByteAddress { writable } => {
                let ty = self.module.types.intern(Ty::Scalar(view));
                (Member { ty, offset: Some(0), matrix: None }, view.bytes(), writable)
            }
        };
        let ty = self.module.types.array(element.ty, None, Some(stride));
        self.wrapper(Member { ty, ..element }, true, !writable)
    }
}
