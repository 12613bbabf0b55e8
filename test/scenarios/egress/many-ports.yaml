# A group carries more than a thousand ports.
- group egress
- egress a:
    spec:
      ports: [
        {name: p1, port: 1}, {name: p2, port: 2}, {name: p3, port: 3}, {name: p4, port: 4}, {name: p5, port: 5},
        {name: p6, port: 6}, {name: p7, port: 7}, {name: p8, port: 8}, {name: p9, port: 9}, {name: p10, port: 10},
        {name: p11, port: 11}, {name: p12, port: 12}, {name: p13, port: 13}, {name: p14, port: 14},
        {name: p15, port: 15}, {name: p16, port: 16}, {name: p17, port: 17}, {name: p18, port: 18},
        {name: p19, port: 19}, {name: p20, port: 20}, {name: p21, port: 21}, {name: p22, port: 22},
        {name: p23, port: 23}, {name: p24, port: 24}, {name: p25, port: 25}, {name: p26, port: 26},
        {name: p27, port: 27}, {name: p28, port: 28}, {name: p29, port: 29}, {name: p30, port: 30},
        {name: p31, port: 31}, {name: p32, port: 32}, {name: p33, port: 33}, {name: p34, port: 34},
        {name: p35, port: 35}, {name: p36, port: 36}, {name: p37, port: 37}, {name: p38, port: 38},
        {name: p39, port: 39}, {name: p40, port: 40}, {name: p41, port: 41}, {name: p42, port: 42},
        {name: p43, port: 43}, {name: p44, port: 44}, {name: p45, port: 45}, {name: p46, port: 46},
        {name: p47, port: 47}, {name: p48, port: 48}, {name: p49, port: 49}, {name: p50, port: 50},
        {name: p51, port: 51}, {name: p52, port: 52}, {name: p53, port: 53}, {name: p54, port: 54},
        {name: p55, port: 55}, {name: p56, port: 56}, {name: p57, port: 57}, {name: p58, port: 58},
        {name: p59, port: 59}, {name: p60, port: 60}, {name: p61, port: 61}, {name: p62, port: 62},
        {name: p63, port: 63}, {name: p64, port: 64}, {name: p65, port: 65}, {name: p66, port: 66},
        {name: p67, port: 67}, {name: p68, port: 68}, {name: p69, port: 69}, {name: p70, port: 70},
        {name: p71, port: 71}, {name: p72, port: 72}, {name: p73, port: 73}, {name: p74, port: 74},
        {name: p75, port: 75}, {name: p76, port: 76}, {name: p77, port: 77}, {name: p78, port: 78},
        {name: p79, port: 79}, {name: p80, port: 80}, {name: p81, port: 81}, {name: p82, port: 82},
        {name: p83, port: 83}, {name: p84, port: 84}, {name: p85, port: 85}, {name: p86, port: 86},
        {name: p87, port: 87}, {name: p88, port: 88}, {name: p89, port: 89}, {name: p90, port: 90},
        {name: p91, port: 91}, {name: p92, port: 92}, {name: p93, port: 93}, {name: p94, port: 94},
        {name: p95, port: 95}, {name: p96, port: 96}, {name: p97, port: 97}, {name: p98, port: 98},
        {name: p99, port: 99}, {name: p100, port: 100}, {name: p101, port: 101}, {name: p102, port: 102},
        {name: p103, port: 103}, {name: p104, port: 104}, {name: p105, port: 105}, {name: p106, port: 106},
        {name: p107, port: 107}, {name: p108, port: 108}, {name: p109, port: 109}, {name: p110, port: 110},
        {name: p111, port: 111}, {name: p112, port: 112}, {name: p113, port: 113}, {name: p114, port: 114},
        {name: p115, port: 115}, {name: p116, port: 116}, {name: p117, port: 117}, {name: p118, port: 118},
        {name: p119, port: 119}, {name: p120, port: 120}, {name: p121, port: 121}, {name: p122, port: 122},
        {name: p123, port: 123}, {name: p124, port: 124}, {name: p125, port: 125}, {name: p126, port: 126},
        {name: p127, port: 127}, {name: p128, port: 128}, {name: p129, port: 129}, {name: p130, port: 130},
        {name: p131, port: 131}, {name: p132, port: 132}, {name: p133, port: 133}, {name: p134, port: 134},
        {name: p135, port: 135}, {name: p136, port: 136}, {name: p137, port: 137}, {name: p138, port: 138},
        {name: p139, port: 139}, {name: p140, port: 140}, {name: p141, port: 141}, {name: p142, port: 142},
        {name: p143, port: 143}, {name: p144, port: 144}, {name: p145, port: 145}, {name: p146, port: 146},
        {name: p147, port: 147}, {name: p148, port: 148}, {name: p149, port: 149}, {name: p150, port: 150},
        {name: p151, port: 151}, {name: p152, port: 152}, {name: p153, port: 153}, {name: p154, port: 154},
        {name: p155, port: 155}, {name: p156, port: 156}, {name: p157, port: 157}, {name: p158, port: 158},
        {name: p159, port: 159}, {name: p160, port: 160}, {name: p161, port: 161}, {name: p162, port: 162},
        {name: p163, port: 163}, {name: p164, port: 164}, {name: p165, port: 165}, {name: p166, port: 166},
        {name: p167, port: 167}, {name: p168, port: 168}, {name: p169, port: 169}, {name: p170, port: 170},
        {name: p171, port: 171}, {name: p172, port: 172}, {name: p173, port: 173}, {name: p174, port: 174},
        {name: p175, port: 175}, {name: p176, port: 176}, {name: p177, port: 177}, {name: p178, port: 178},
        {name: p179, port: 179}, {name: p180, port: 180}, {name: p181, port: 181}, {name: p182, port: 182},
        {name: p183, port: 183}, {name: p184, port: 184}, {name: p185, port: 185}, {name: p186, port: 186},
        {name: p187, port: 187}, {name: p188, port: 188}, {name: p189, port: 189}, {name: p190, port: 190},
        {name: p191, port: 191}, {name: p192, port: 192}, {name: p193, port: 193}, {name: p194, port: 194},
        {name: p195, port: 195}, {name: p196, port: 196}, {name: p197, port: 197}, {name: p198, port: 198},
        {name: p199, port: 199}, {name: p200, port: 200}, {name: p201, port: 201}, {name: p202, port: 202},
        {name: p203, port: 203}, {name: p204, port: 204}, {name: p205, port: 205}, {name: p206, port: 206},
        {name: p207, port: 207}, {name: p208, port: 208}, {name: p209, port: 209}, {name: p210, port: 210},
        {name: p211, port: 211}, {name: p212, port: 212}, {name: p213, port: 213}, {name: p214, port: 214},
        {name: p215, port: 215}, {name: p216, port: 216}, {name: p217, port: 217}, {name: p218, port: 218},
        {name: p219, port: 219}, {name: p220, port: 220}, {name: p221, port: 221}, {name: p222, port: 222},
        {name: p223, port: 223}, {name: p224, port: 224}, {name: p225, port: 225}, {name: p226, port: 226},
        {name: p227, port: 227}, {name: p228, port: 228}, {name: p229, port: 229}, {name: p230, port: 230},
        {name: p231, port: 231}, {name: p232, port: 232}, {name: p233, port: 233}, {name: p234, port: 234},
        {name: p235, port: 235}, {name: p236, port: 236}, {name: p237, port: 237}, {name: p238, port: 238},
        {name: p239, port: 239}, {name: p240, port: 240}, {name: p241, port: 241}, {name: p242, port: 242},
        {name: p243, port: 243}, {name: p244, port: 244}, {name: p245, port: 245}, {name: p246, port: 246},
        {name: p247, port: 247}, {name: p248, port: 248}, {name: p249, port: 249}, {name: p250, port: 250}]
- expect service/a:
    spec: {ports: !capture ports}
- egress b:
    spec: {ports: $ports}
- egress c:
    spec: {ports: $ports}
- egress d:
    spec: {ports: $ports}
- expect egressroute:
    - {spec: {readyReplicas: 2}}
    - {spec: {readyReplicas: 2}}
    - {spec: {readyReplicas: 2}}
    - {spec: {readyReplicas: 2}}

- egress newcomer
- expect service --namespace=tailscale --selector=tailscale.com/svc-type=egress: !len 5
- expect service/newcomer:
    status: {conditions: {TailscaleEgressSvcReady: {message: !contains 2 out of 2}}}
