import cupy

x = cupy.arange(64, dtype="f4").reshape(8, 8)
print(cupy.sort(cupy.sin(x) @ x).sum(axis=0).tolist())
