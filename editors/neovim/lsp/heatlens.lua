-- What vim.lsp.enable("heatlens") starts. vim.lsp.config("heatlens", {...}) overrides any of it.

---@type vim.lsp.Config
return {
  cmd = { "heatlens" },
  filetypes = { "c", "cpp" },
  -- With no marker the server picks the folder itself.
  root_markers = { ".heatlens.yaml", ".git" },
  commands = {
    ["heatlens.measureLoops"] = function()
      vim.api.nvim_input(":Heatlens record counts ")
    end,
  },
  handlers = {
    ["heatlens/heatChanged"] = function(_, params, context)
      require("heatlens.heat").changed(context.client_id, params.uri)
    end,
    ["heatlens/status"] = function(_, status, context)
      require("heatlens.status").changed(context.client_id, status)
    end,
    ["window/showDocument"] = function(_, params)
      return { success = require("heatlens.listing").show(params) }
    end,
  },
}
