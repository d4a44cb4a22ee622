if vim.g.loaded_heatlens then
  return
end
vim.g.loaded_heatlens = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("heatlens needs Neovim 0.11 or newer.", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Heatlens", function(call)
  require("heatlens.commands").run(call.fargs, call.bang)
end, {
  desc = "Ask heatlens about the profile",
  nargs = "*",
  bang = true,
  complete = function(word, line, position)
    return require("heatlens.commands").complete(word, line:sub(1, position))
  end,
})

-- Not in the configuration's on_attach, which users replace with their own.
vim.api.nvim_create_autocmd({ "LspAttach", "LspDetach" }, {
  group = vim.api.nvim_create_augroup("heatlens", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if not client or client.name ~= "heatlens" then
      return
    elseif event.event == "LspAttach" then
      require("heatlens.heat").attach(client, event.buf)
    else
      require("heatlens.heat").detach(client, event.buf)
    end
  end,
})
