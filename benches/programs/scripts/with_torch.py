import torch

torch.manual_seed(0)
images, filters = torch.randn(2, 3, 32, 32).cuda(), torch.randn(8, 3, 3, 3).cuda()
features = torch.nn.functional.conv2d(images, filters).relu().flatten(1)
print((features @ features.T).tolist())
