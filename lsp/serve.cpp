#include "lsp/serve.h"
