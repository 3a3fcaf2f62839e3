# GPU runtimes and their device compilers.

# OpenCL and Level Zero compile inside the caller's process, commonly with LLVM and the SPIR-V reader.
- match: cl(Build|Compile|Link)Program
  exits: exit
  because: on a rejected module
  source: <CL/cl.h>; PoCL's lib/CL/pocl_llvm_spirv.cc, which calls readSpirv; chipStar commit 3db5b0e69e
- match: zeModuleCreate
  exits: exit
  because: on a rejected module
  source: Level Zero <ze_api.h>; by analogy with clBuildProgram, since it also compiles SPIR-V

# SYCL
- match: (cl::)?sycl::free
  throws: &sycl_exception [sycl::exception, std::exception]
  source: Intel SYCL 2025.1 <sycl/usm.hpp> and <sycl/exception.hpp>; dpctl pull request 1791
- match: (cl::)?sycl::queue::(wait|wait_and_throw)
  throws: *sycl_exception
  source: Intel SYCL 2025.1 <sycl/queue.hpp>

# The compiler calls these at exit, from code that is in no source file.
- match: __hipUnregisterFatBinary
  exit_handler: true
  overrides_body: true
  follow_body: true
  source: the outline of __hip_module_dtor in chipStar's src/CHIPBindings.cc
- match: __cudaUnregisterFatBinary
  exit_handler: true
  overrides_body: true
  follow_body: true
  source: CUDA 13.0 <crt/host_runtime.h>
- match: __tgt_unregister_lib
  exit_handler: true
  overrides_body: true
  follow_body: true
  source: createUnregisterFunction in LLVM's OffloadWrapper.cpp

# Runtimes with their own teardown
- match: "cuda(Free|Malloc|Mem|Host|Device|[GS]etDevice|Stream|Event|Graph|Destroy|Ipc|Launch|Library)\\w*"
  driver: CUDA
  unloading: 4  # cudaErrorCudartUnloading
  source: CUDA 13.0 <cuda_runtime_api.h> and <driver_types.h>
- match: "cu(Mem|Device|Ctx|GreenCtx|Stream|Event|Graph|Destroy|Ipc|Launch|Library|Module|(Mipmapped)?Array\
    |(Tex|Surf)Object)\\w*"
  driver: CUDA
  unloading: 4  # CUDA_ERROR_DEINITIALIZED
  source: CUDA 13.0 <cuda.h>
- match: "hip(Free|Malloc|Mem|Host|Device|[GS]etDevice|Ctx|Stream|Event|Graph|Destroy|Ipc|Launch|Module|Array\
    |TexObject)\\w*"
  driver: HIP
  unloading: 4  # hipErrorDeinitialized
  source: HIP <hip/hip_runtime_api.h>
- match: ncclComm(Destroy|Abort|Finalize)  # these call CUDA, and turn its status into one that says less
  driver: CUDA
  source: NCCL's src/init.cc
- match: cudnnDestroy|cublasDestroy(_v2)?
  driver: CUDA
  source: PyTorch's aten/src/ATen/cudnn/Handle.cpp, which can skip the call because the context may be gone

# OpenMP
- match: omp_set_lock
  locks: 1
  source: &omp GCC 12 <omp.h>
- match: omp_test_lock
  locks: 1
  try: nonzero
  source: *omp
- match: omp_set_nest_lock
  locks: 1
  recursive: true
  source: *omp
- match: omp_test_nest_lock
  locks: 1
  recursive: true
  try: nonzero
  source: *omp
- match: omp_unset_(nest_)?lock
  unlocks: 1
  source: *omp
