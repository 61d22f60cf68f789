//! The descriptors that no declaration names: those of counters and of heaps.

use crate::check::Checker;
use crate::features::Feature;
use crate::program::{Argument, Count, Descriptor, Expr, ExprKind, Source};
use crate::source::Span;
use crate::types::{Resource, Type};

impl Descriptor {
    /// One resource, with no binding asked for.
    pub(super) fn plain(name: String, resource: Resource, span: Span) -> Descriptor {
        Descriptor {
            name,
            resource,
            count: Count::One,
            set: 0,
            binding: 0,
            is_explicit: false,
            register: None,
            is_block: false,
            is_spread: false,
            is_unsettled: false,
            is_coherent: false,
            format: None,
            attachment: None,
            is_record: false,
            source: Source::Declaration,
            counter: None,
            decorations: Vec::new(),
            span,
        }
    }
}

impl Checker<'_> {
    pub(in crate::check) fn counter_resource(&mut self) -> Resource {
        Resource::Structured { element: self.types.intern(Type::INT), writable: true }
    }

    /// A buffer may reach a use of its counter through variables and calls, so each of the same type gets one.
    pub(in crate::check) fn add_counters(&mut self) {
        let is_counted =
            |it: &Descriptor| self.interface.counted.contains(&it.resource) || it.resource.as_stored() != it.resource;
        let buffers = self.interface.descriptors.iter().filter(|(_, descriptor)| is_counted(descriptor));
        for (id, buffer) in Vec::from_iter(buffers.map(|(id, buffer)| (id, buffer.clone()))) {
            if buffer.source != Source::Declaration {
                self.only_checks(Feature::DescriptorHeap, buffer.span);
            }
            let binding = self.interface.counter_bindings.get(&buffer.span).copied();
            let counter = Descriptor {
                count: buffer.count,
                set: buffer.set,
                binding: binding.unwrap_or(0),
                is_explicit: binding.is_some(),
                is_unsettled: true,
                source: Source::Counter(id),
                ..Descriptor::plain(format!("{}.counter", buffer.name), self.counter_resource(), buffer.span)
            };
            self.interface.descriptors[id].counter = Some(self.interface.descriptors.push(counter));
        }
    }

    /// `entry`, a subscript of a heap, as a `resource`.
    pub(in crate::check) fn heap_entry(&mut self, mut entry: Expr, resource: Resource) -> Expr {
        let (ty, span) = (Type::Resource(resource), entry.span);
        let operand = if let ExprKind::Unrun(operands) = &mut entry.kind { operands.pop() } else { None };
        let is_of_samplers =
            matches!(entry.ty, Type::Resource(Resource::Object { element, .. }) if self.types[element] != Type::Void);
        // Compilers take an entry from the wrong heap, but no application can have put one there.
        let is_right_heap = is_of_samplers == resource.is_sampler();
        self.doubts.extend((!is_right_heap).then_some(span));
        let Some(Argument::Value(index)) = operand.filter(|_| is_right_heap) else {
            self.only_checks(Feature::DescriptorHeap, span);
            return entry.converted(ty);
        };
        let heap = if resource.is_sampler() { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" };
        let (source, descriptors) = (Source::Heap(heap), &mut self.interface.descriptors);
        let known = descriptors.iter().find(|(_, known)| (known.source, known.resource) == (source, resource));
        let id = known.map(|(id, _)| id).unwrap_or_else(|| {
            let plain = Descriptor::plain(format!("{heap}<{}>", self.types.name(ty)), resource, span);
            descriptors.push(Descriptor { count: Count::Unbounded, is_unsettled: true, source, ..plain })
        });
        Expr { kind: ExprKind::Descriptor(id, Some(Box::new(index))), ty, span }
    }
}
