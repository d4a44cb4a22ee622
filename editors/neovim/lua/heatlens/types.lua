---@meta
-- The parts of docs/protocol.md that this plugin reads. Lines start at 0.

---@class heatlens.Problem
---@field severity "error"|"warning"|"info"
---@field message string
---@field fix string

---@class heatlens.Mark
---@field line integer
---@field level integer 0 never sampled, 1 cold or warm, 2 to 5 hot
---@field trend? "slower"|"faster"
---@field change? string
---@field count? string
---@field calls? string
---@field waits? string

---@class heatlens.FileHeat
---@field state "ready"|"loading"
---@field lines table[]
---@field marks heatlens.Mark[]
---@field problems heatlens.Problem[]

---@class heatlens.Choice
---@field path? string|vim.NIL a null is nil before Neovim 0.12
---@field origin string

---@class heatlens.Folder
---@field uri string
---@field state "loading"|"ready"|"noProfile"|"error"
---@field profile heatlens.Choice
---@field binary heatlens.Choice
---@field compileCommandsDir heatlens.Choice
---@field culprit? { path: string }
---@field summary? { description: string }
---@field comparison? { base: string, label: string }
---@field pin? { label: string }
---@field reaggregation? { label: string, before: integer, after: integer }
---@field problems heatlens.Problem[]

---@class heatlens.Status
---@field folders heatlens.Folder[]

---@class heatlens.Hottest
---@field functions { displayName: string, selfLabel: string, location?: lsp.Location|vim.NIL }[]
---@field lines { location: lsp.Location, label: string, text: string }[]
