/* What must be set up before any command, so that trouble with the system ends in a message and status 3. */
#pragma once

void ks_prepare_process(void);
