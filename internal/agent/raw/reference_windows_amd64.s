#include "textflag.h"
#include "reference_amd64.h"

TEXT ·RunClock(SB), NOSPLIT, $0-8
	MOVQ count+0(FP), DI
	CALL referenceClock<>(SB)
	RET

TEXT ·RunCore(SB), NOSPLIT, $0-8
	MOVQ count+0(FP), DI
	CALL referenceCore<>(SB)
	RET

TEXT ·RunBranch(SB), NOSPLIT, $0-8
	MOVQ count+0(FP), DI
	CALL referenceBranch<>(SB)
	RET

TEXT ·RunEvict(SB), NOSPLIT, $0-24
	MOVQ count+0(FP), DI
	MOVQ first+8(FP), SI
	MOVQ stride+16(FP), DX
	CALL referenceEvict<>(SB)
	RET

TEXT ·RunMemory(SB), NOSPLIT, $0-16
	MOVQ count+0(FP), DI
	MOVQ first+8(FP), SI
	CALL referenceMemory<>(SB)
	RET
