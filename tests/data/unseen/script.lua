-- Other work than train.lua's: strings, closures, sorting and a sieve.
local sum = 0
for _ = 1, tonumber(arg[1]) do
  local sieve = {}
  for i = 2, 200000 do
    if not sieve[i] then
      sum = sum + 1
      for j = i * 2, 200000, i do
        sieve[j] = true
      end
    end
  end
  local values, seed = {}, 7
  for i = 1, 20000 do
    seed = (seed * 1103515245 + 12345) & 0x7fffffff
    values[i] = seed >> 8
  end
  table.sort(values, function(left, right)
    return left < right
  end)
  local seen = {}
  for _, value in ipairs(values) do
    local key = "k" .. value % 500
    seen[key] = (seen[key] or 0) + 1
  end
  sum = sum + seen.k7
end
print(sum)
