# Stable Diffusion v2's U-Net at 512 x 512 pixels, from MLPerf Training's configuration
u_net: {latent: 64, latent_channels: 4, channels: [320, 640, 1280, 1280], blocks: 2, attention_levels: 3, head_dim: 64,
        text_tokens: 77, text_width: 1024}
