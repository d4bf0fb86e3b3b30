// NVRTC or the prelude already has what a kernel can use of this header.
