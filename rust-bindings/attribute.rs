//! The properties of a compiled kernel.

use crate::enums::c_enum;

c_enum! {
    /// A property that [`Kernel::attribute`](crate::Kernel::attribute) reads.
    #[doc(alias("ptxjit_kernel_attribute", "CUfunction_attribute"))]
    pub enum KernelAttribute {
        /// The largest block that the kernel can be launched with.
        MaxThreadsPerBlock = PTXJIT_KERNEL_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        /// Static shared memory for each block.
        SharedSizeBytes = PTXJIT_KERNEL_ATTRIBUTE_SHARED_SIZE_BYTES,
        /// Constant memory.
        ConstSizeBytes = PTXJIT_KERNEL_ATTRIBUTE_CONST_SIZE_BYTES,
        /// Local memory for each thread.
        LocalSizeBytes = PTXJIT_KERNEL_ATTRIBUTE_LOCAL_SIZE_BYTES,
        /// Registers for each thread.
        NumRegs = PTXJIT_KERNEL_ATTRIBUTE_NUM_REGS,
        /// The architecture that the PTX was written for, such as 80. It is not the `.version`.
        PtxVersion = PTXJIT_KERNEL_ATTRIBUTE_PTX_VERSION,
        /// The architecture that it was compiled for.
        BinaryVersion = PTXJIT_KERNEL_ATTRIBUTE_BINARY_VERSION,
        /// Whether the driver records it as compiled with `-dlcm=ca`.
        CacheModeCa = PTXJIT_KERNEL_ATTRIBUTE_CACHE_MODE_CA,
        /// The limit on dynamic shared memory, which a launch raises by itself. Can be set.
        MaxDynamicSharedSizeBytes = PTXJIT_KERNEL_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        /// The percentage of L1 to use as shared memory, or -1 for no preference. Can be set.
        PreferredSharedMemoryCarveout = PTXJIT_KERNEL_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        /// Whether it must be launched in clusters.
        ClusterSizeMustBeSet = PTXJIT_KERNEL_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET,
        /// The cluster size in x that it requires, or 0.
        RequiredClusterWidth = PTXJIT_KERNEL_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        /// The same in y.
        RequiredClusterHeight = PTXJIT_KERNEL_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        /// The same in z.
        RequiredClusterDepth = PTXJIT_KERNEL_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        /// Whether a cluster may have more blocks than every GPU allows, which is 8. Can be set.
        NonPortableClusterSizeAllowed = PTXJIT_KERNEL_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        /// 0 for the default, 1 to spread a cluster out, 2 to balance the load. Can be set.
        ClusterSchedulingPolicyPreference = PTXJIT_KERNEL_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        /// Whether its node in a graph can be updated on the GPU. From CUDA 13.3 on.
        DeviceNodeUpdateSupported = PTXJIT_KERNEL_ATTRIBUTE_DEVICE_NODE_UPDATE_SUPPORTED,
        /// A `CUsharedMemoryMode`, which a launch sets if it needs to. From CUDA 13.4 on. Can be set.
        SharedMemoryMode = PTXJIT_KERNEL_ATTRIBUTE_SHARED_MEMORY_MODE,
    }
    values: ptxjit_kernel_attribute_values,
    name: ptxjit_kernel_attribute_name,
    from_name: ptxjit_kernel_attribute_from_name,
    display: ptxjit_kernel_attribute_name
}
