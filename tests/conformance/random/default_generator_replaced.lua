local own, old = torch.Generator(), torch._gen
torch.manualSeed(own, 5)
torch.manualSeed(1)
print(torch.random(), string.format('%.6f', torch.normal()))
torch._gen = own
print(torch.random(), torch.random(own), torch.initialSeed(), torch.random(old), torch._gen == own)
print(torch.randperm(5):view(1, 5))
torch._gen = own
torch._gen = old
print(string.format('%.6f', torch.normal()), torch.random(), torch.random(own))
