-- The highlight groups. All are defaults, so a colour scheme or the user has the last word.
local M = {}

---@type table<string, { dark: string, light: string, terminal: integer }>
local palette = {
  HeatlensLevel1 = { dark = "#8a8a8a", light = "#767676", terminal = 244 },
  HeatlensLevel2 = { dark = "#bfa865", light = "#8a6d1a", terminal = 136 },
  HeatlensLevel3 = { dark = "#e8a748", light = "#a85b00", terminal = 172 },
  HeatlensLevel4 = { dark = "#ff8a4c", light = "#c2410c", terminal = 202 },
  HeatlensLevel5 = { dark = "#ff6b66", light = "#c4161c", terminal = 196 },
  HeatlensHotter = { dark = "#ff6b66", light = "#c4161c", terminal = 196 },
  HeatlensCooler = { dark = "#6cb6ff", light = "#0b5cc4", terminal = 33 },
  HeatlensWaiting = { dark = "#c39bff", light = "#7136c9", terminal = 135 },
}

function M.define()
  for group, colours in pairs(palette) do
    local foreground = colours[vim.o.background]
    vim.api.nvim_set_hl(0, group, { default = true, fg = foreground, ctermfg = colours.terminal })
  end
  vim.api.nvim_set_hl(0, "HeatlensLens", { default = true, link = "LspCodeLens" })
end

vim.api.nvim_create_autocmd("ColorScheme", {
  group = vim.api.nvim_create_augroup("heatlens.colours", {}),
  callback = M.define,
})

return M
