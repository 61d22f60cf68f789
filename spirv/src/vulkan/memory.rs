//! Buffers in memory that both the host and the device see.

use std::marker::PhantomData;

use ash::vk;

use super::device::Gpu;
use super::{Ran, called};
use crate::VulkanError;

/// Follows each buffer, so that it is never empty and its end is no other's start.
const SLACK: usize = 256;

pub(super) struct Buffer<'g> {
    pub handle: vk::Buffer,
    pub length: usize,
    /// 0 unless it was made to be addressed.
    pub address: u64,
    /// Valid for `length` bytes while the device lives.
    mapped: *mut u8,
    gpu: PhantomData<&'g Gpu>,
}

pub(super) fn allocate(
    gpu: &Gpu,
    needs: vk::MemoryRequirements,
    properties: vk::MemoryPropertyFlags,
    flags: vk::MemoryAllocateFlags,
) -> Ran<vk::DeviceMemory> {
    let mut types = gpu.memory.memory_types_as_slice().iter().zip(0..);
    let fitting = types
        .find(|(each, index)| needs.memory_type_bits >> index & 1 != 0 && each.property_flags.contains(properties));
    let (_, index) =
        fitting.ok_or_else(|| VulkanError::Unsupported("a device without memory that the host sees".into()))?;
    let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(flags);
    let description =
        vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index).push_next(&mut flags);
    // SAFETY: the size and the type are what the device asked for.
    gpu.own("vkAllocateMemory", unsafe { gpu.device.allocate_memory(&description, None) }, ash::Device::free_memory)
}

impl<'g> Buffer<'g> {
    pub fn holding(gpu: &'g Gpu, bytes: &[u8], usage: vk::BufferUsageFlags) -> Ran<Self> {
        let buffer = Self::new(gpu, bytes.len(), usage, vk::MemoryAllocateFlags::empty())?;
        buffer.write(bytes);
        Ok(buffer)
    }

    pub fn addressed(gpu: &'g Gpu, length: usize) -> Ran<Self> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let buffer = Self::new(gpu, length, usage, vk::MemoryAllocateFlags::DEVICE_ADDRESS)?;
        // SAFETY: the buffer is bound, and both it and its memory were made to be addressed.
        let address = unsafe {
            gpu.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer.handle))
        };
        Ok(Self { address, ..buffer })
    }

    fn new(gpu: &'g Gpu, length: usize, usage: vk::BufferUsageFlags, flags: vk::MemoryAllocateFlags) -> Ran<Self> {
        let (device, size) = (&gpu.device, length + SLACK);
        let description = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: each call takes objects that the ones before it made, and the mapping covers at least `size` bytes.
        unsafe {
            let handle =
                gpu.own("vkCreateBuffer", device.create_buffer(&description, None), ash::Device::destroy_buffer)?;
            let memory = allocate(gpu, device.get_buffer_memory_requirements(handle), visible, flags)?;
            called("vkBindBufferMemory", device.bind_buffer_memory(handle, memory, 0))?;
            let mapped =
                called("vkMapMemory", device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()))?
                    .cast::<u8>();
            mapped.write_bytes(0, size);
            Ok(Self { handle, length, address: 0, mapped, gpu: PhantomData })
        }
    }

    pub fn write(&self, bytes: &[u8]) {
        // SAFETY: it stays within the mapping, and the device works only inside `Pipeline::run`.
        unsafe { self.mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(self.length)) }
    }

    pub fn read(&self) -> Vec<u8> {
        // SAFETY: as for `write`; every byte was initialised when the buffer was made.
        unsafe { std::slice::from_raw_parts(self.mapped, self.length) }.to_vec()
    }
}
